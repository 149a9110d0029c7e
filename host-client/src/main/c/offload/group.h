/*
 * What the library knows of a communicator. A group is made at the first call on it, hangs on it as an attribute,
 * and goes when it is freed. The servers hear of it at the first offload. Its name follows from its lineage; if it
 * has none, its rank 0 broadcasts one.
 *
 * A persistent request has a group of its own, since ranks may start such requests in different orders.
 *
 * These functions take the library's lock themselves.
 */
#ifndef BJ_GROUP_H
#define BJ_GROUP_H

#include "counters.h"
#include "offload/lineage.h"
#include "recovery/ledger.h"
#include "session/backlog.h"

#include <stdatomic.h>

#define BJ_SIZE_CLASSES 34

struct bj_group {
    enum bj_decision eligibility; /* BJ_OFFLOADED, or why no call on it can be */
    int rank;
    int members;
    int servers;
    uint32_t *distinct_servers; /* in ascending order */
    uint32_t *world_ranks;
    bool has_birth; /* and then its name, `id`, from the start */
    struct bj_birth birth;

    /* These are for `auto`. */
    uint64_t calls;
    struct bj_chooser *choosers[BJ_COLLECTIVE_KINDS][2][BJ_SIZE_CLASSES]; /* [1] if it blocks; NULL until needed */
    struct bj_ledger *ledger;                                             /* likewise */

    /* These are route.c's. */
    bool tried_data_lanes;
    const char *obstacle; /* to the direct route, or NULL */

    /* These need the lock. */
    bool open; /* the server has its name, `id`, and its members */
    uint64_t id;
    struct bj_session_requests queued; /* the group posts them when it opens, or when the session ends */
    struct bj_backlog *backlog;        /* those that come after them, and are not yet pinned */

    /* The rest is group.c's own. */
    MPI_Comm comm;
    uint64_t children;
    bool used;          /* naming has begun */
    atomic_bool naming; /* `broadcast` is under way */
    MPI_Request broadcast;
    uint64_t broadcast_id; /* apart from `id`, since MPI writes it without our lock */
    LIST_ENTRY(bj_group) naming_link;
    LIST_ENTRY(bj_group) freed_link;
};

/* Takes over `server_of`, which has the server of each rank in MPI_COMM_WORLD. */
void bj_group_start(int *server_of);

/* Gives up on the broadcasts that are left, so that nothing waits for them. */
void bj_group_stop(void);

struct bj_group *bj_group_of(MPI_Comm comm);

/*
 * Makes a group of the same members. Collective. If the parent has no birth, the child has none either, unless it
 * `needs_name`: then this waits for the parent's.
 */
struct bj_group *bj_group_create_child(struct bj_group *parent, bool needs_name);

/* For a child. */
void bj_group_free(struct bj_group *group);

/* The first time, opens the group or starts the broadcast of its name. Collective, but waits for no other rank. */
void bj_group_ensure_naming(struct bj_group *group);

/* Whether any broadcast is under way. */
bool bj_group_any_naming(void);

/* Opens the groups whose names have arrived, and returns how many. One thread at a time. */
int bj_group_poll(void);

/*
 * Open MPI 4.1 crashes if a communicator is freed under a non-blocking broadcast. If that would happen, this takes over
 * the communicator, for bj_group_free_deferred, and returns true.
 */
bool bj_group_try_defer_free(MPI_Comm comm);

/* Freeing runs the program's attribute callbacks, so call this from the program's own calls, never from progress. */
void bj_group_free_deferred(void);

#endif
