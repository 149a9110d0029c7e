/* Which calls go to the servers. */
#ifndef BJ_POLICY_H
#define BJ_POLICY_H

#include "counters.h"
#include "settings.h"

/* Only what every member of a correct call knows alike, so that all decide alike. */
struct bj_call_shape {
    bool blocking;
    bool even;
    uint64_t block_bytes; /* if even */
    int ranks;
    int servers;
};

enum bj_decision bj_policy_decide(const struct bj_policy *policy, const struct bj_call_shape *shape);

#endif
