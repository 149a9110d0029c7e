/*
 * Gives communicators seeds that all their members share, with no message. A child's seed follows from its parent's and
 * from how many the parent has had. Children of one call share theirs, but no two that share a member do.
 *
 * A communicator whose making we did not see has none, and nor have its descendants.
 */
#ifndef BJ_LINEAGE_H
#define BJ_LINEAGE_H

#include "hostmpi/hostmpi.h"
#include "offload/chooser.h"

/* What a communicator has from its making. */
struct bj_birth {
    uint64_t seed;
    struct bj_heritage heritage; /* for its non-blocking calls, where `auto` learns */
    struct bj_tutors tutors;
};

void bj_lineage_start(bool learns);

/* Returns NULL if the communicator has no seed. */
const struct bj_birth *bj_lineage_find(MPI_Comm comm);

/* After a call that all the parent's members make. `made` may be null. Merging an intercommunicator broadcasts. */
void bj_lineage_on_made(MPI_Comm parent, MPI_Comm made);

/* After MPI_Comm_create_group, which only the child's members call. */
void bj_lineage_on_made_by_members(MPI_Comm parent, int tag, MPI_Comm made);

/* Around MPI_Comm_idup, whose child may not be touched yet. It gets its seed as MPI copies the parent's attributes. */
void bj_lineage_begin_copy(MPI_Comm parent);
void bj_lineage_end_copy(void);

#endif
