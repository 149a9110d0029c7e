/* Copies blocks between the program's layout and plain bytes. */
#ifndef BJ_PACKING_H
#define BJ_PACKING_H

#include "hostmpi/hostmpi.h"

/* What one rank sends to one peer, or receives from it, in the program's memory. */
struct bj_block {
    uintptr_t address;
    uint64_t bytes;
    MPI_Datatype type; /* BJ_NO_HANDLE if the block is just the bytes at `address`; else `count` of these are there */
    int64_t count;
};

/* Packs or unpacks. Returns false if MPI refuses the block's address. Never blocks in MPI, so a poll may call it. */
bool bj_block_copy(const struct bj_block *block, void *packed, bool packing);

/* The same by a message, which is slower, but works on whatever memory MPI can reach. */
bool bj_block_copy_by_mpi(const struct bj_block *block, void *packed, bool packing);

/* A committed type for the whole block at its address, which the caller frees. */
MPI_Datatype bj_block_create_type(const struct bj_block *block);

#endif
