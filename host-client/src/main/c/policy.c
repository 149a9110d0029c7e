#include "policy.h"

enum bj_outcome bj_policy_decide(const struct bj_policy *policy, const struct bj_facts *facts)
{
    if (policy->mode != BJ_MODE_AUTO) {
        return policy->mode == BJ_MODE_ALWAYS ? BJ_OFFLOADED : BJ_TURNED_OFF;
    }
    if (facts->servers == 1) {
        return BJ_WITHIN_ONE_NODE;
    }
    if (facts->blocking) {
        return BJ_BLOCKING;
    }
    if (facts->even && facts->block_bytes < policy->threshold_bytes) {
        return BJ_BELOW_THRESHOLD;
    }
    return BJ_OFFLOADED;
}
