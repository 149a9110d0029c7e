#include "check.h"
#include "policy.h"

#define THRESHOLD_BYTES 65536

static enum bj_outcome decide(enum bj_mode mode, struct bj_facts facts)
{
    return bj_policy_decide(&(struct bj_policy){mode, THRESHOLD_BYTES}, &facts);
}

static struct bj_facts even_call(uint64_t block_bytes)
{
    return (struct bj_facts){.even = true, .block_bytes = block_bytes, .ranks = 4, .servers = 2};
}

static void always_and_off_ignore_the_facts(void)
{
    CHECK(decide(BJ_MODE_ALWAYS, (struct bj_facts){.blocking = true, .ranks = 1, .servers = 1}) == BJ_OFFLOADED);
    CHECK(decide(BJ_MODE_OFF, even_call(THRESHOLD_BYTES)) == BJ_TURNED_OFF);
}

static void auto_offloads_from_the_threshold_up(void)
{
    CHECK(decide(BJ_MODE_AUTO, even_call(THRESHOLD_BYTES)) == BJ_OFFLOADED);
    CHECK(decide(BJ_MODE_AUTO, even_call(THRESHOLD_BYTES - 1)) == BJ_BELOW_THRESHOLD);
}

static void auto_offloads_uneven_calls_since_no_rank_knows_their_size(void)
{
    CHECK(decide(BJ_MODE_AUTO, (struct bj_facts){.ranks = 4, .servers = 2}) == BJ_OFFLOADED);
}

static void auto_leaves_blocking_calls_and_single_nodes_to_the_host(void)
{
    struct bj_facts facts = even_call(THRESHOLD_BYTES);
    facts.blocking = true;
    CHECK(decide(BJ_MODE_AUTO, facts) == BJ_BLOCKING);
    facts = even_call(THRESHOLD_BYTES);
    facts.servers = 1;
    CHECK(decide(BJ_MODE_AUTO, facts) == BJ_WITHIN_ONE_NODE);
}

int main(void)
{
    always_and_off_ignore_the_facts();
    auto_offloads_from_the_threshold_up();
    auto_offloads_uneven_calls_since_no_rank_knows_their_size();
    auto_leaves_blocking_calls_and_single_nodes_to_the_host();
    return 0;
}
