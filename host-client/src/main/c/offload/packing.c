#include "offload/packing.h"

#include <limits.h>
#include <stdatomic.h>
#include <string.h>

#define GIBIBYTE (1 << 30)

struct elements {
    void *address;
    MPI_Datatype type; /* of them all, as one */
};

/* An int can count neither the elements nor their bytes, but it can count runs of 2^30. */
static MPI_Datatype create_run(uint64_t count, MPI_Datatype element)
{
    MPI_Aint lower_bound = 0;
    MPI_Aint extent = 0;
    bj_mpi.Type_get_extent(element, &lower_bound, &extent);
    int counts[] = {(int)(count / GIBIBYTE), (int)(count % GIBIBYTE)};
    MPI_Aint displacements[] = {0, (MPI_Aint)(count - count % GIBIBYTE) * extent};
    MPI_Datatype types[] = {BJ_NO_HANDLE, element};
    MPI_Datatype run = BJ_NO_HANDLE;
    bj_mpi.Type_contiguous(counts[0] > 0 ? GIBIBYTE : 1, element, &types[0]);
    bj_mpi.Type_create_struct(2, counts, displacements, types, &run);
    bj_mpi.Type_commit(&run);
    bj_mpi.Type_free(&types[0]);
    return run;
}

static bool send_to_self(struct elements from, struct elements to)
{
    static atomic_uint messages;
    int tag = (int)(atomic_fetch_add(&messages, 1) % BJ_UNUSED_TAG);
    MPI_Request requests[2];
    int status = bj_mpi.Irecv(to.address, 1, to.type, 0, tag, bj_mpi.private_self, &requests[0]);
    if (status == MPI_SUCCESS) {
        status = bj_mpi.Isend(from.address, 1, from.type, 0, tag, bj_mpi.private_self, &requests[1]);
    }
    for (int done = 0; status == MPI_SUCCESS && !done;) {
        status = bj_mpi.Testall(2, requests, &done, (MPI_Status[2]){0});
    }
    return status == MPI_SUCCESS;
}

MPI_Datatype bj_block_create_type(const struct bj_block *block)
{
    return block->type == BJ_NO_HANDLE ? create_run(block->bytes, bj_mpi.byte) : create_run(block->count, block->type);
}

bool bj_block_copy_by_mpi(const struct bj_block *block, void *packed, bool packing)
{
    struct elements typed = {(void *)block->address, bj_block_create_type(block)};
    struct elements plain = {packed, create_run(block->bytes, bj_mpi.byte)};
    bool copied = packing ? send_to_self(typed, plain) : send_to_self(plain, typed);
    bj_mpi.Type_free(&typed.type);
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
    /* MPI_Pack counts bytes in an int, which even one element can exceed, and MPICH's refuses MPI_BOTTOM. */
    if (block->bytes > INT_MAX || address == MPI_BOTTOM) {
        return bj_block_copy_by_mpi(block, packed, packing);
    }
    int bytes = (int)block->bytes;
    int count = (int)block->count;
    int position = 0;
    int status = packing ? bj_mpi.Pack(address, count, block->type, packed, bytes, &position, bj_mpi.private_self)
                         : bj_mpi.Unpack(packed, bytes, &position, address, count, block->type, bj_mpi.private_self);
    return status == MPI_SUCCESS;
}
