#include "offload/packing.h"

#include <limits.h>
#include <stdatomic.h>
#include <string.h>

#define GIBIBYTE (1 << 30)
#define TAGS 32768 /* what every MPI allows */

struct elements {
    void *address;
    int count;
    MPI_Datatype type;
};

static MPI_Datatype create_run_of_bytes(uint64_t bytes)
{
    int counts[] = {(int)(bytes / GIBIBYTE), (int)(bytes % GIBIBYTE)};
    MPI_Aint displacements[] = {0, (MPI_Aint)(bytes - bytes % GIBIBYTE)};
    MPI_Datatype types[] = {BJ_NO_HANDLE, bj_mpi.byte};
    MPI_Datatype run = BJ_NO_HANDLE;
    bj_mpi.Type_contiguous(GIBIBYTE, bj_mpi.byte, &types[0]);
    bj_mpi.Type_create_struct(2, counts, displacements, types, &run);
    bj_mpi.Type_commit(&run);
    bj_mpi.Type_free(&types[0]);
    return run;
}

static bool send_to_self(struct elements from, struct elements to)
{
    static atomic_uint messages;
    int tag = (int)(atomic_fetch_add(&messages, 1) % TAGS);
    MPI_Request requests[2];
    int status = bj_mpi.Irecv(to.address, to.count, to.type, 0, tag, bj_mpi.private_self, &requests[0]);
    if (status == MPI_SUCCESS) {
        status = bj_mpi.Isend(from.address, from.count, from.type, 0, tag, bj_mpi.private_self, &requests[1]);
    }
    for (int done = 0; status == MPI_SUCCESS && !done;) {
        status = bj_mpi.Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    }
    return status == MPI_SUCCESS;
}

/* MPI_Pack counts bytes in an int, which even one element can exceed. A message has no such limit. */
static bool copy_huge(const struct bj_block *block, void *packed, bool packing)
{
    struct elements typed = {(void *)block->address, block->count, block->type};
    struct elements plain = {packed, 1, create_run_of_bytes(block->bytes)};
    bool copied = packing ? send_to_self(typed, plain) : send_to_self(plain, typed);
    bj_mpi.Type_free(&plain.type);
    return copied;
}

bool bj_block_copy(const struct bj_block *block, void *packed, bool packing)
{
    void *address = (void *)block->address;
    if (block->type == BJ_NO_HANDLE) {
        memcpy(packing ? packed : address, packing ? address : packed, block->bytes);
        return true;
    }
    if (block->bytes > INT_MAX) {
        return copy_huge(block, packed, packing);
    }
    int bytes = (int)block->bytes;
    int position = 0;
    int status = packing
                     ? bj_mpi.Pack(address, block->count, block->type, packed, bytes, &position, bj_mpi.private_self)
                     : bj_mpi.Unpack(packed, bytes, &position, address, block->count, block->type, bj_mpi.private_self);
    return status == MPI_SUCCESS;
}
