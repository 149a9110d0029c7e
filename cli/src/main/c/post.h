/* The non-blocking call of each collective, among all ranks. */
#ifndef BJ_BENCH_POST_H
#define BJ_BENCH_POST_H

#include "buffers.h"

#include <mpi.h>

enum bj_side {
    BJ_HOST_MPI, /* PMPI_*, past libbluejay */
    BJ_BLUEJAY,
    BJ_SIDES
};

/* What alltoall and allgather begin with. */
#define BJ_BLOCKS_OF(buffers)                                                                                          \
    (buffers)->send, (buffers)->block_bytes, MPI_BYTE, (buffers)->receive, (buffers)->block_bytes, MPI_BYTE

void bj_post(enum bj_side side, const struct bj_buffers *buffers, MPI_Request *request);

#endif
