#include "post.h"

static const struct functions {
    __typeof__(MPI_Ialltoall) *ialltoall;
    __typeof__(MPI_Ibcast) *ibcast;
    __typeof__(MPI_Iallgather) *iallgather;
} sides[BJ_SIDES] = {
    [BJ_HOST_MPI] = {PMPI_Ialltoall, PMPI_Ibcast, PMPI_Iallgather},
    [BJ_BLUEJAY] = {MPI_Ialltoall, MPI_Ibcast, MPI_Iallgather},
};

void bj_post(enum bj_side side, const struct bj_buffers *buffers, MPI_Request *request)
{
    switch (buffers->collective) {
    case BLUEJAY_ALLTOALL:
        sides[side].ialltoall(BJ_BLOCKS_OF(buffers), MPI_COMM_WORLD, request);
        break;
    case BLUEJAY_BROADCAST:
        sides[side].ibcast(buffers->send, buffers->block_bytes, MPI_BYTE, BJ_ROOT, MPI_COMM_WORLD, request);
        break;
    case BLUEJAY_ALLGATHER:
        sides[side].iallgather(BJ_BLOCKS_OF(buffers), MPI_COMM_WORLD, request);
        break;
    }
}
