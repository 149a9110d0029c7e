/* Which calls go to the servers. All members of a correct call decide alike. */
#ifndef BJ_POLICY_H
#define BJ_POLICY_H

#include "offload/call.h"
#include "offload/group.h"

struct bj_choice {
    enum bj_decision decision;
    bool in_doubt; /* other members may have decided otherwise, so the group must be settled first */
};

/* Returns a reason that keeps the call on the host whatever its group, or BJ_OFFLOADED. */
enum bj_decision bj_policy_screen(const struct bj_policy *policy, const struct bj_call *call);

/* For a group that is eligible. It may start the call's stopwatch. */
struct bj_choice bj_policy_decide(const struct bj_policy *policy, struct bj_call *call, struct bj_group *group);

#endif
