#include "offload/members.h"

#include "base.h"

#include <stdlib.h>

uint32_t *bj_members_list(MPI_Comm comm, int *count)
{
    bj_mpi.Comm_size(comm, count);
    int *ranks = bj_allocate(*count, sizeof(int));
    int *world_ranks = bj_allocate(*count, sizeof(int));
    for (int i = 0; i < *count; i++) {
        ranks[i] = i;
    }
    MPI_Group members = BJ_NO_HANDLE;
    MPI_Group world = BJ_NO_HANDLE;
    bj_mpi.Comm_group(comm, &members);
    bj_mpi.Comm_group(bj_mpi.comm_world, &world);
    bj_mpi.Group_translate_ranks(members, *count, ranks, world, world_ranks);
    bj_mpi.Group_free(&world);
    bj_mpi.Group_free(&members);
    free(ranks);
    for (int i = 0; i < *count; i++) {
        if (world_ranks[i] == MPI_UNDEFINED) {
            free(world_ranks);
            return NULL;
        }
    }
    return (uint32_t *)world_ranks;
}
