#include "offload/lineage.h"

#include "base.h"
#include "offload/members.h"

#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>

/* The children that one set of ranks makes of a communicator. MPI orders their making, so it needs no lock. */
struct siblings {
    uint64_t key; /* first, since it is what the tree compares */
    uint64_t children;
    struct bj_chooser *chooser; /* of their heritage; NULL before the first */
};

struct lineage {
    struct bj_birth birth;
    struct siblings of_all;
    void *of_some; /* a tree, which needs the lock */
};

static int lineage_key;
static bool learns;

/* For the MPI_Comm_idup that this thread is making. */
static BJ_THREAD_LOCAL MPI_Comm copied;
static BJ_THREAD_LOCAL struct lineage *copy;

static struct lineage *create(uint64_t seed)
{
    struct lineage *lineage = bj_allocate(1, sizeof *lineage);
    lineage->birth = (struct bj_birth){.seed = seed, .heritage = {.way = BJ_BY_HOST, .reason = BJ_LEARNING}};
    lineage->of_all.key = seed;
    return lineage;
}

static void free_siblings(void *siblings)
{
    bj_chooser_release(((struct siblings *)siblings)->chooser);
    free(siblings);
}

static void destroy(struct lineage *lineage)
{
    bj_lock();
    tdestroy(lineage->of_some, free_siblings);
    bj_chooser_release(lineage->of_all.chooser);
    bj_tutors_release(&lineage->birth.tutors);
    bj_unlock();
    free(lineage);
}

static struct lineage *find(MPI_Comm comm)
{
    struct lineage *lineage = NULL;
    int found = 0;
    if (!bj_comm_is_null(comm)) {
        bj_mpi.Comm_get_attr(comm, lineage_key, &lineage, &found);
    }
    return found ? lineage : NULL;
}

static void attach(MPI_Comm comm, struct lineage *lineage)
{
    if (bj_comm_is_null(comm)) {
        destroy(lineage);
    } else {
        bj_mpi.Comm_set_attr(comm, lineage_key, lineage);
    }
}

static void choose_heritage(const struct bj_birth *parent, struct bj_chooser *chooser, struct bj_birth *child)
{
    if (!bj_learner_try_quietly(&chooser->learner)) {
        bj_chooser_step(chooser);
    }
    bj_lock();
    child->heritage = bj_learner_heritage(&chooser->learner);
    for (int i = 0; i < BJ_TUTORS; i++) {
        child->tutors.of[i] = i == 0 ? chooser : parent->tutors.of[i - 1];
    }
    bj_tutors_retain(&child->tutors);
    bj_unlock();
}

/* `makers` has all the ranks that make the siblings, and only those. */
static struct lineage *create_child(const struct lineage *parent, struct siblings *siblings, MPI_Comm makers)
{
    struct lineage *child = create(bj_hash(siblings->key, ++siblings->children));
    if (learns && siblings->chooser == NULL) {
        /* The children of one split share their seed, but not their ballots. */
        int count = 0;
        uint32_t *ranks = bj_members_list(makers, &count);
        siblings->chooser = bj_chooser_create(bj_hash(~siblings->key, ranks[0]), count, false, parent->birth.heritage);
        siblings->chooser->learner.plan.awaits_roll_call = parent->birth.heritage.way == BJ_BY_HOST;
        free(ranks);
    }
    if (learns) {
        choose_heritage(&parent->birth, siblings->chooser, &child->birth);
    }
    return child;
}

/* Some MPIs copy attributes in calls that not all the parent's members make, so only a copy that we expect counts. */
static int on_copy(MPI_Comm parent, int key, void *context, void *value, void *value_of_copy, int *copies)
{
    (void)key, (void)context, (void)value;
    *copies = copy != NULL && parent == copied;
    if (*copies) {
        *(struct lineage **)value_of_copy = copy;
        copy = NULL;
    }
    return MPI_SUCCESS;
}

static int on_delete(MPI_Comm comm, int key, void *lineage, void *context)
{
    (void)comm, (void)key, (void)context;
    destroy(lineage);
    return MPI_SUCCESS;
}

void bj_lineage_start(bool auto_learns)
{
    learns = auto_learns;
    bj_mpi.Comm_create_keyval(on_copy, on_delete, &lineage_key, NULL);
    attach(bj_mpi.comm_world, create(0));
}

const struct bj_birth *bj_lineage_find(MPI_Comm comm)
{
    const struct lineage *lineage = find(comm);
    return lineage != NULL ? &lineage->birth : NULL;
}

/* Its members have just waited for each other anyway. Those of another run may not have this library. */
static void seed_merged(MPI_Comm made)
{
    static _Atomic uint64_t merges;
    int count = 0;
    uint32_t *world_ranks = bj_members_list(made, &count);
    if (world_ranks != NULL) {
        uint64_t seed = bj_hash(UINT64_MAX / 2 - world_ranks[0], ++merges);
        bj_mpi.Bcast(&seed, sizeof seed, bj_mpi.byte, 0, made);
        attach(made, create(seed));
    }
    free(world_ranks);
}

void bj_lineage_on_made(MPI_Comm parent, MPI_Comm made)
{
    struct lineage *lineage = find(parent);
    if (lineage != NULL) {
        attach(made, create_child(lineage, &lineage->of_all, parent));
    } else if (bj_comm_is_inter(parent) && !bj_comm_is_null(made) && !bj_comm_is_inter(made)) {
        seed_merged(made);
    }
}

static struct siblings *find_siblings(struct lineage *parent, int tag, MPI_Comm members)
{
    struct siblings *siblings = bj_allocate(1, sizeof *siblings);
    int count = 0;
    uint32_t *world_ranks = bj_members_list(members, &count);
    siblings->key = bj_hash(parent->birth.seed, ~(uint64_t)tag);
    for (int i = 0; i < count; i++) {
        siblings->key = bj_hash(siblings->key, world_ranks[i]);
    }
    free(world_ranks);
    bj_lock();
    struct siblings *known = bj_tree_add(&parent->of_some, siblings);
    bj_unlock();
    if (known != siblings) {
        free(siblings);
    }
    return known;
}

void bj_lineage_on_made_by_members(MPI_Comm parent, int tag, MPI_Comm made)
{
    struct lineage *lineage = bj_comm_is_null(made) ? NULL : find(parent);
    if (lineage != NULL) {
        attach(made, create_child(lineage, find_siblings(lineage, tag, made), made));
    }
}

void bj_lineage_begin_copy(MPI_Comm parent)
{
    struct lineage *lineage = find(parent);
    copied = parent;
    copy = lineage != NULL ? create_child(lineage, &lineage->of_all, parent) : NULL;
}

void bj_lineage_end_copy(void)
{
    if (copy != NULL) {
        destroy(copy);
        copy = NULL;
    }
}
