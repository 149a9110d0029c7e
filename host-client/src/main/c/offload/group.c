#include "offload/group.h"

#include "base.h"
#include "offload/members.h"

#include <stdlib.h>

#define WORLD_ID 0

/* Names that are broadcast, as the Java client's all are, lie below this. */
#define FIRST_HASHED_ID (UINT64_C(1) << 62)

static int group_key;
static int *server_of_world_rank;
static atomic_uint names_made;

static LIST_HEAD(, bj_group) naming; /* anyone adds to it, and only the poller removes */
static LIST_HEAD(, bj_group) freed;  /* by the program, but not yet in MPI */
static atomic_int naming_count;
static atomic_int freed_count;

/* After a program has computed, MPI's attribute tables are cold, and a look-up takes microseconds. */
static BJ_THREAD_LOCAL struct recent {
    MPI_Comm comm;
    struct bj_group *group;
    uint64_t deletions; /* any deletion since may have given the handle to another communicator */
} recent;
static _Atomic uint64_t deletions;

static uint32_t *list_servers(const struct bj_group *group)
{
    uint32_t *servers = bj_allocate(group->members, sizeof *servers);
    for (int i = 0; i < group->members; i++) {
        servers[i] = server_of_world_rank[group->world_ranks[i]];
    }
    return servers;
}

static int compare_servers(const void *left, const void *right)
{
    return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}

static void find_distinct_servers(struct bj_group *group)
{
    uint32_t *servers = group->distinct_servers = list_servers(group);
    qsort(servers, group->members, sizeof *servers, compare_servers);
    group->servers = 1;
    for (int i = 1; i < group->members; i++) {
        if (servers[i] != servers[group->servers - 1]) {
            servers[group->servers++] = servers[i];
        }
    }
}

static uint64_t id_of(uint64_t seed, uint64_t number)
{
    return FIRST_HASHED_ID + bj_hash(seed, number) % FIRST_HASHED_ID;
}

static void find_birth(struct bj_group *group)
{
    const struct bj_birth *birth = bj_lineage_find(group->comm);
    if (birth != NULL) {
        group->has_birth = true;
        group->birth = *birth;
        uint64_t hashed_id = id_of(birth->seed, UINT64_MAX / 2 - group->world_ranks[0]);
        group->id = group->comm == bj_mpi.comm_world ? WORLD_ID : hashed_id;
        bj_lock();
        bj_tutors_retain(&birth->tutors);
        bj_unlock();
    }
}

static struct bj_group *create(MPI_Comm comm)
{
    struct bj_group *group = bj_allocate(1, sizeof *group);
    group->comm = comm;
    TAILQ_INIT(&group->queued);
    group->backlog = bj_backlog_create();
    bj_mpi.Comm_rank(comm, &group->rank);
    group->world_ranks = bj_members_list(comm, &group->members);
    if (bj_comm_is_inter(comm)) {
        group->eligibility = BJ_INTERCOMMUNICATOR;
    } else if (group->world_ranks == NULL) {
        group->eligibility = BJ_BEYOND_WORLD;
    } else {
        group->eligibility = BJ_OFFLOADED;
        find_distinct_servers(group);
        find_birth(group);
    }
    return group;
}

static bool is_open(const struct bj_group *group)
{
    bj_lock();
    bool open = group->open;
    bj_unlock();
    return open;
}

struct bj_group *bj_group_create_child(struct bj_group *parent, bool needs_name)
{
    struct bj_group *child = create(parent->comm);
    child->comm = bj_mpi.comm_null;
    if (child->eligibility == BJ_OFFLOADED && !child->has_birth && needs_name) {
        for (bj_group_ensure_naming(parent); !is_open(parent);) {
            bj_hostmpi_progress();
        }
        child->has_birth = true;
    }
    child->id = id_of(~parent->id, ++parent->children);
    return child;
}

void bj_group_free(struct bj_group *group)
{
    bj_lock();
    bj_backlog_close(group->backlog);
    if (group->ledger != NULL) {
        bj_ledger_close(group->ledger);
    }
    for (int collective = 0; collective < BJ_COLLECTIVE_KINDS; collective++) {
        for (int i = 0; i < BJ_SIZE_CLASSES; i++) {
            bj_chooser_release(group->choosers[collective][false][i]);
            bj_chooser_release(group->choosers[collective][true][i]);
        }
    }
    bj_tutors_release(&group->birth.tutors);
    bj_unlock();
    free(group->distinct_servers);
    free(group->world_ranks);
    free(group);
}

/* Every way of freeing a communicator ends here. Those that could not be deferred, such as a disconnect, may wait. */
static int on_delete(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)context;
    struct bj_group *group = value;
    while (group->naming) {
        bj_hostmpi_progress();
    }
    deletions++;
    bj_group_free(group);
    return MPI_SUCCESS;
}

void bj_group_start(int *server_of)
{
    server_of_world_rank = server_of;
    bj_mpi.Comm_create_keyval(bj_mpi.comm_null_copy, on_delete, &group_key, NULL);
}

static struct bj_group *find(MPI_Comm comm)
{
    struct bj_group *group = NULL;
    int found = 0;
    bj_mpi.Comm_get_attr(comm, group_key, &group, &found);
    return found ? group : NULL;
}

/* MPI forbids two threads to call collectives on one communicator at once, so only one can create its group. */
struct bj_group *bj_group_of(MPI_Comm comm)
{
    if (recent.comm == comm && recent.deletions == deletions) {
        return recent.group;
    }
    struct bj_group *group = find(comm);
    if (group == NULL) {
        group = create(comm);
        bj_mpi.Comm_set_attr(comm, group_key, group);
    }
    recent = (struct recent){comm, group, deletions};
    return group;
}

/* Needs the lock. */
static void post_queued(struct bj_group *group)
{
    while (!TAILQ_EMPTY(&group->queued)) {
        struct bj_session_request *request = TAILQ_FIRST(&group->queued);
        TAILQ_REMOVE(&group->queued, request, link);
        bj_session_post(request, group->id);
    }
}

/* Needs the lock. */
static void open_as(struct bj_group *group, uint64_t id)
{
    group->id = id;
    group->open = true;
    uint32_t *servers = list_servers(group);
    bj_wire_open_group(bj_session_send, id, group->members, group->world_ranks, servers);
    free(servers);
    post_queued(group);
    bj_backlog_open(group->backlog, id);
}

/* A rank whose session is lost still takes part in the broadcast, which has its place in the order of collectives. */
void bj_group_ensure_naming(struct bj_group *group)
{
    if (group->used) {
        return;
    }
    group->used = true;
    bool knows_name = group->has_birth || group->rank == 0;
    bool broadcasts = !group->has_birth && group->members > 1;
    uint64_t id = group->has_birth ? group->id : (uint64_t)group->world_ranks[0] << 32 | ++names_made;
    if (broadcasts) {
        group->broadcast_id = id;
        bj_mpi.Ibcast(&group->broadcast_id, sizeof id, bj_mpi.byte, 0, group->comm, &group->broadcast);
    }
    bj_lock();
    if (knows_name) {
        open_as(group, id);
    }
    if (broadcasts) {
        group->naming = true;
        naming_count++;
        LIST_INSERT_HEAD(&naming, group, naming_link);
    }
    bj_unlock();
}

bool bj_group_any_naming(void)
{
    return naming_count > 0;
}

/* Needs the lock. Another thread may free the group as soon as this returns. */
static void end_naming(struct bj_group *group)
{
    if (!group->open) {
        open_as(group, group->broadcast_id);
    }
    LIST_REMOVE(group, naming_link);
    naming_count--;
    group->naming = false;
}

int bj_group_poll(void)
{
    if (naming_count == 0 || !bj_try_lock()) {
        return 0;
    }
    int count = 0;
    for (struct bj_group *group = LIST_FIRST(&naming), *next = NULL; group != NULL; group = next) {
        int arrived = 0;
        bj_unlock();
        bj_mpi.Test(&group->broadcast, &arrived, MPI_STATUS_IGNORE);
        bj_lock();
        next = LIST_NEXT(group, naming_link);
        if (arrived) {
            end_naming(group);
            count++;
        } else if (!bj_session_is_open()) {
            post_queued(group); /* which fails them: they need no name for that */
        }
    }
    bj_unlock();
    return count;
}

void bj_group_stop(void)
{
    bj_lock();
    while (!LIST_EMPTY(&naming)) {
        end_naming(LIST_FIRST(&naming));
    }
    bj_unlock();
}

bool bj_group_try_defer_free(MPI_Comm comm)
{
    if (bj_comm_is_null(comm)) {
        return false;
    }
    bj_group_free_deferred();
    struct bj_group *group = naming_count > 0 ? find(comm) : NULL;
    if (group == NULL || !group->naming) {
        return false;
    }
    bj_lock();
    LIST_INSERT_HEAD(&freed, group, freed_link);
    freed_count++;
    bj_unlock();
    return true;
}

static struct bj_group *take_named_and_freed(void)
{
    bj_lock();
    struct bj_group *group = LIST_FIRST(&freed);
    while (group != NULL && group->naming) {
        group = LIST_NEXT(group, freed_link);
    }
    if (group != NULL) {
        LIST_REMOVE(group, freed_link);
        freed_count--;
    }
    bj_unlock();
    return group;
}

void bj_group_free_deferred(void)
{
    while (freed_count > 0) {
        struct bj_group *group = take_named_and_freed();
        if (group == NULL) {
            return;
        }
        MPI_Comm comm = group->comm;
        bj_mpi.Comm_free(&comm);
    }
}
