/* docs/performance.md has the measurements behind these numbers. */
#include "offload/policy.h"

/* With less than this leaving a node, the servers' round trips take longer than the exchange that they hide. */
#define WORTH_HIDING_BYTES (UINT64_C(256) << 10)

/* From this many ranks a node, and up to this size, one message for each pair of nodes beats one for each of ranks. */
#define COMBINING_RANKS 4
#define COMBINING_BLOCK_BYTES (UINT64_C(4) << 10)

static uint64_t threshold_bytes(const struct bj_policy *policy, const struct bj_call_shape *shape)
{
    if (policy->threshold_bytes != BJ_THRESHOLD_BY_SHAPE) {
        return policy->threshold_bytes;
    }
    uint64_t local = shape->ranks / shape->servers;
    uint64_t blocks_leaving = local * (shape->ranks - local);
    return (WORTH_HIDING_BYTES + blocks_leaving - 1) / blocks_leaving;
}

static bool is_faster_combined(const struct bj_policy *policy, const struct bj_call_shape *shape)
{
    return policy->costly_messages && policy->threshold_bytes == BJ_THRESHOLD_BY_SHAPE && shape->even &&
           shape->block_bytes > 0 && shape->block_bytes <= COMBINING_BLOCK_BYTES &&
           shape->ranks / shape->servers >= COMBINING_RANKS;
}

enum bj_decision bj_policy_decide(const struct bj_policy *policy, const struct bj_call_shape *shape)
{
    if (policy->mode != BJ_MODE_AUTO) {
        return policy->mode == BJ_MODE_ALWAYS ? BJ_OFFLOADED : BJ_TURNED_OFF;
    }
    if (shape->servers == 1) {
        return BJ_WITHIN_ONE_NODE;
    }
    if (is_faster_combined(policy, shape)) {
        return BJ_OFFLOADED;
    }
    if (shape->blocking) {
        return BJ_BLOCKING;
    }
    if (shape->even && shape->block_bytes < threshold_bytes(policy, shape)) {
        return BJ_BELOW_THRESHOLD;
    }
    return BJ_OFFLOADED;
}
