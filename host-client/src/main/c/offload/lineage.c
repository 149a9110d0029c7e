#include "offload/lineage.h"

#include "base.h"
#include "offload/members.h"

#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>

/* How many children some of a communicator's members have made of it with one tag. */
struct brood {
    uint64_t key; /* first, since it is what the tree compares */
    uint64_t children;
};

struct lineage {
    uint64_t seed;
    uint64_t children; /* MPI allows one collective at a time on a communicator, so this needs no lock */
    void *broods;      /* a tree, which does */
};

static int lineage_key;
static _Thread_local MPI_Comm copied;

static struct lineage *create(uint64_t seed)
{
    struct lineage *lineage = bj_allocate(1, sizeof *lineage);
    lineage->seed = seed;
    return lineage;
}

static struct lineage *find(MPI_Comm comm)
{
    struct lineage *lineage = NULL;
    int found = 0;
    bj_mpi.Comm_get_attr(comm, lineage_key, &lineage, &found);
    return found ? lineage : NULL;
}

static void attach(MPI_Comm comm, uint64_t seed)
{
    if (!bj_comm_is_null(comm)) {
        bj_mpi.Comm_set_attr(comm, lineage_key, create(seed));
    }
}

static uint64_t next_seed(struct lineage *parent)
{
    return bj_hash(parent->seed, ++parent->children);
}

/* Some MPIs copy attributes in calls that not all the parent's members make, so only a copy that we expect counts. */
static int on_copy(MPI_Comm parent, int key, void *context, void *value, void *copy, int *copies)
{
    (void)key, (void)context;
    *copies = parent == copied;
    if (*copies) {
        *(struct lineage **)copy = create(next_seed(value));
    }
    return MPI_SUCCESS;
}

static int on_delete(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)context;
    struct lineage *lineage = value;
    tdestroy(lineage->broods, free);
    free(lineage);
    return MPI_SUCCESS;
}

void bj_lineage_start(void)
{
    bj_mpi.Comm_create_keyval(on_copy, on_delete, &lineage_key, NULL);
    attach(bj_mpi.comm_world, 0);
}

bool bj_lineage_find_seed(MPI_Comm comm, uint64_t *seed)
{
    const struct lineage *lineage = find(comm);
    *seed = lineage != NULL ? lineage->seed : 0;
    return lineage != NULL;
}

/* Its members have just waited for each other anyway. Those of another run may not have this library. */
static void seed_merged(MPI_Comm made)
{
    static _Atomic uint64_t merges;
    int count = 0;
    uint32_t *world_ranks = bj_members_list(made, &count);
    if (world_ranks != NULL) {
        uint64_t seed = bj_hash(~(uint64_t)world_ranks[0], ++merges);
        bj_mpi.Bcast(&seed, sizeof seed, bj_mpi.byte, 0, made);
        attach(made, seed);
    }
    free(world_ranks);
}

void bj_lineage_on_made(MPI_Comm parent, MPI_Comm made)
{
    struct lineage *lineage = find(parent);
    if (lineage != NULL) {
        attach(made, next_seed(lineage));
    } else if (bj_comm_is_inter(parent) && !bj_comm_is_null(made) && !bj_comm_is_inter(made)) {
        seed_merged(made);
    }
}

static uint64_t count_child(struct lineage *parent, uint64_t key)
{
    struct brood *brood = bj_allocate(1, sizeof *brood);
    brood->key = key;
    bj_lock();
    struct brood *known = bj_tree_add(&parent->broods, brood);
    uint64_t children = ++known->children;
    bj_unlock();
    if (known != brood) {
        free(brood);
    }
    return children;
}

void bj_lineage_on_made_by_members(MPI_Comm parent, int tag, MPI_Comm made)
{
    struct lineage *lineage = bj_comm_is_null(made) ? NULL : find(parent);
    if (lineage == NULL) {
        return;
    }
    int count = 0;
    uint32_t *world_ranks = bj_members_list(made, &count);
    uint64_t key = bj_hash(lineage->seed, ~(uint64_t)tag);
    for (int i = 0; i < count; i++) {
        key = bj_hash(key, world_ranks[i]);
    }
    free(world_ranks);
    attach(made, bj_hash(key, count_child(lineage, key)));
}

void bj_lineage_begin_copy(MPI_Comm parent)
{
    copied = parent;
}

void bj_lineage_end_copy(void)
{
    copied = BJ_NO_HANDLE;
}
