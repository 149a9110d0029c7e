#include "check.h"
#include "offload/policy.h"

#define THRESHOLD_BYTES 65536

static enum bj_decision decide(enum bj_mode mode, struct bj_call_shape shape)
{
    return bj_policy_decide(&(struct bj_policy){mode, THRESHOLD_BYTES, true}, &shape);
}

static struct bj_call_shape even_call(uint64_t block_bytes)
{
    return (struct bj_call_shape){.even = true, .block_bytes = block_bytes, .ranks = 4, .servers = 2};
}

static void always_and_off_ignore_the_shape(void)
{
    CHECK(decide(BJ_MODE_ALWAYS, (struct bj_call_shape){.blocking = true, .ranks = 1, .servers = 1}) == BJ_OFFLOADED);
    CHECK(decide(BJ_MODE_OFF, even_call(THRESHOLD_BYTES)) == BJ_TURNED_OFF);
}

static void auto_offloads_from_the_threshold_up(void)
{
    CHECK(decide(BJ_MODE_AUTO, even_call(THRESHOLD_BYTES)) == BJ_OFFLOADED);
    CHECK(decide(BJ_MODE_AUTO, even_call(THRESHOLD_BYTES - 1)) == BJ_BELOW_THRESHOLD);
}

static void auto_offloads_uneven_calls_since_no_rank_knows_their_size(void)
{
    CHECK(decide(BJ_MODE_AUTO, (struct bj_call_shape){.ranks = 4, .servers = 2}) == BJ_OFFLOADED);
}

static void auto_leaves_blocking_calls_and_single_nodes_to_the_host(void)
{
    struct bj_call_shape shape = even_call(THRESHOLD_BYTES);
    shape.blocking = true;
    CHECK(decide(BJ_MODE_AUTO, shape) == BJ_BLOCKING);
    shape = even_call(THRESHOLD_BYTES);
    shape.servers = 1;
    CHECK(decide(BJ_MODE_AUTO, shape) == BJ_WITHIN_ONE_NODE);
}

static enum bj_decision decide_by_shape(bool costly_messages, bool blocking, int ranks, int servers,
                                        uint64_t block_bytes)
{
    struct bj_policy policy = {BJ_MODE_AUTO, BJ_THRESHOLD_BY_SHAPE, costly_messages};
    return bj_policy_decide(&policy, &(struct bj_call_shape){blocking, true, block_bytes, ranks, servers});
}

static void the_default_threshold_falls_as_more_blocks_leave_a_node(void)
{
    CHECK(decide_by_shape(false, false, 2, 2, 262144) == BJ_OFFLOADED);
    CHECK(decide_by_shape(false, false, 2, 2, 262143) == BJ_BELOW_THRESHOLD);
    CHECK(decide_by_shape(false, false, 8, 4, 21846) == BJ_OFFLOADED);
    CHECK(decide_by_shape(false, false, 8, 4, 21845) == BJ_BELOW_THRESHOLD);
    CHECK(decide_by_shape(false, false, 1 << 20, 1 << 10, 0) == BJ_BELOW_THRESHOLD);
}

static void small_blocks_of_many_ranks_are_combined_where_messages_are_costly(void)
{
    CHECK(decide_by_shape(true, true, 8, 2, 4096) == BJ_OFFLOADED);
    CHECK(decide_by_shape(true, false, 8, 2, 1) == BJ_OFFLOADED);
    CHECK(decide_by_shape(true, true, 8, 2, 4097) == BJ_BLOCKING);
    CHECK(decide_by_shape(true, true, 7, 2, 4096) == BJ_BLOCKING);
    CHECK(decide_by_shape(false, true, 8, 2, 4096) == BJ_BLOCKING);
}

int main(void)
{
    the_default_threshold_falls_as_more_blocks_leave_a_node();
    small_blocks_of_many_ranks_are_combined_where_messages_are_costly();
    always_and_off_ignore_the_shape();
    auto_offloads_from_the_threshold_up();
    auto_offloads_uneven_calls_since_no_rank_knows_their_size();
    auto_leaves_blocking_calls_and_single_nodes_to_the_host();
    return 0;
}
