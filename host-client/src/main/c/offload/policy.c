#include "offload/policy.h"

#include "base.h"
#include "offload/callers.h"
#include "offload/fallback.h"
#include "offload/route.h"
#include "offload/stopwatch.h"

#include <sys/param.h>

/* A communicator that lasts longer than this learns for itself. */
#define TUTORED_CALLS 64

/* MPI sends up to about this much without waiting for the receivers, whereas an offloaded call waits for them all. */
#define SMALL_BROADCAST_BYTES (64 << 10)

/* v and w calls have class 0, as no rank knows the others' counts. Even ones have 1 + n for up to 2^n bytes. */
static int class_of(const struct bj_call *call, uint64_t block_bytes)
{
    int bits = block_bytes <= 1 ? 0 : 64 - __builtin_clzll(block_bytes - 1);
    return call->form != BJ_FORM_EVEN ? 0 : MIN(1 + bits, BJ_SIZE_CLASSES - 1);
}

static struct bj_chooser *create_chooser(const struct bj_group *group, enum bluejay_collective collective,
                                         bool blocking, int size_class)
{
    bool is_small = size_class > 0 && UINT64_C(1) << (size_class - 1) <= BJ_SMALL_BLOCK_BYTES;
    struct bj_heritage none = {.way = BJ_BY_HOST, .reason = BJ_LEARNING};
    uint64_t series = 2 * ((uint64_t)collective * BJ_SIZE_CLASSES + size_class) + blocking;
    return bj_chooser_create(bj_hash(group->id, series), group->members, is_small && group->members > group->servers,
                             blocking ? none : group->birth.heritage);
}

static struct bj_choice learn(struct bj_call *call, struct bj_group *group, uint64_t block_bytes)
{
    bool blocking = call->request == NULL;
    int size_class = class_of(call, block_bytes);
    struct bj_chooser **place = &group->choosers[call->collective][blocking][size_class];
    if (*place == NULL) {
        *place = create_chooser(group, call->collective, blocking, size_class);
    }
    struct bj_learner *learner = &(*place)->learner;
    if (!bj_learner_try_quietly(learner)) {
        bj_chooser_step(*place);
        if (learner->reason == BJ_AFTER_LOSS) {
            bj_fallback_answer_early(group);
        }
        bool is_tutored = !blocking && learner->calls <= TUTORED_CALLS;
        call->stopwatch =
            bj_stopwatch_start(*place, is_tutored ? &group->birth.tutors : NULL, bj_call_size(call, group->members));
    }
    if (learner->way != BJ_BY_HOST) {
        return (struct bj_choice){BJ_OFFLOADED, learner->way == BJ_IN_DOUBT};
    }
    return (struct bj_choice){.decision =
                                  blocking && learner->reason == BJ_WAITS_AT_ONCE ? BJ_BLOCKING : learner->reason};
}

static enum bj_decision compare(const struct bj_call *call, uint64_t block_bytes, uint64_t threshold_bytes)
{
    if (call->request == NULL) {
        return BJ_BLOCKING;
    }
    return call->form == BJ_FORM_EVEN && block_bytes < threshold_bytes ? BJ_BELOW_THRESHOLD : BJ_OFFLOADED;
}

enum bj_decision bj_policy_screen(const struct bj_policy *policy, const struct bj_call *call)
{
    if (bj_caller_is_mpi(call->caller)) {
        return BJ_INSIDE_MPI;
    }
    if (policy->mode == BJ_MODE_ALWAYS) {
        return call->collective == BLUEJAY_ALLTOALL || bj_session_has_collectives() ? BJ_OFFLOADED : BJ_OLDER_SERVERS;
    }
    bool is_small = call->collective == BLUEJAY_BROADCAST && policy->threshold_bytes == BJ_NO_THRESHOLD &&
                    bj_call_block_bytes(call) <= SMALL_BROADCAST_BYTES;
    return is_small ? BJ_SMALL_BROADCAST : BJ_OFFLOADED;
}

struct bj_choice bj_policy_decide(const struct bj_policy *policy, struct bj_call *call, struct bj_group *group)
{
    if (policy->mode == BJ_MODE_ALWAYS) {
        return (struct bj_choice){.decision = BJ_OFFLOADED};
    }
    if (group->servers == 1 || !group->has_birth) {
        return (struct bj_choice){.decision = group->servers == 1 ? BJ_WITHIN_ONE_NODE : BJ_UNSEEN_MAKING};
    }
    uint64_t block_bytes = call->form == BJ_FORM_EVEN ? bj_call_block_bytes(call) : 0;
    if (policy->threshold_bytes != BJ_NO_THRESHOLD) {
        return (struct bj_choice){.decision = compare(call, block_bytes, policy->threshold_bytes)};
    }
    return learn(call, group, block_bytes);
}
