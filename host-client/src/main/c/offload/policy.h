/* Which calls go to the servers. */
#ifndef BJ_POLICY_H
#define BJ_POLICY_H

#include <stdbool.h>
#include <stdint.h>

enum bj_mode {
    BJ_MODE_AUTO,
    BJ_MODE_ALWAYS,
    BJ_MODE_OFF,
};

/* What became of a call. All but the first two are reasons for leaving it to the host's MPI. */
enum bj_outcome {
    BJ_OFFLOADED,
    BJ_FAILED,
    BJ_BELOW_THRESHOLD,
    BJ_WITHIN_ONE_NODE,
    BJ_BLOCKING,
    BJ_INTERCOMMUNICATOR,
    BJ_BEYOND_WORLD,
    BJ_NULL_COMMUNICATOR,
    BJ_TURNED_OFF,
    BJ_NO_SERVERS,
    BJ_OTHER_MPI,
    BJ_NOT_STARTED,
    BJ_OUTCOMES
};

/* No threshold is set, so it follows from how a communicator's ranks are spread over nodes. */
#define BJ_THRESHOLD_BY_SHAPE UINT64_MAX

/* The same on every rank. */
struct bj_policy {
    enum bj_mode mode;
    uint64_t threshold_bytes;
    bool costly_messages; /* the host's MPI crosses a network between nodes, and has no RDMA to do it with */
};

/* Only what every member of a correct call knows alike, so that all decide alike. */
struct bj_facts {
    bool blocking;
    bool even;
    uint64_t block_bytes; /* if even */
    int ranks;
    int servers;
};

enum bj_outcome bj_policy_decide(const struct bj_policy *policy, const struct bj_facts *facts);

#endif
