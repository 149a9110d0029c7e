#ifndef BJ_MEMBERS_H
#define BJ_MEMBERS_H

#include "hostmpi/hostmpi.h"

/* Returns the members' ranks in MPI_COMM_WORLD, as an array to free; or NULL if any belongs to another run. */
uint32_t *bj_members_list(MPI_Comm comm, int *count);

#endif
