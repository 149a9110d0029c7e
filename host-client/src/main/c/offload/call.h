/* The arguments of an alltoall in any of its six forms. They are the program's, and last only until it returns. */
#ifndef BJ_CALL_H
#define BJ_CALL_H

#include "fault.h"
#include "offload/datatype.h"
#include "offload/packing.h"

enum bj_form {
    BJ_FORM_EVEN, /* count, type */
    BJ_FORM_V,    /* counts, displacements in elements, type */
    BJ_FORM_W,    /* counts, displacements in bytes, types */
};

struct bj_side {
    const void *buffer;
    int64_t count;
    const void *counts;        /* of int; with large counts, of MPI_Count */
    const void *displacements; /* of int; with large counts, of MPI_Aint */
    MPI_Datatype type;
    const MPI_Datatype *types;
};

struct bj_call {
    enum bj_form form;
    bool has_large_counts;
    struct bj_side send;
    struct bj_side receive;
    MPI_Comm comm;
    MPI_Request *request;           /* NULL for a blocking call */
    const void *caller;             /* the return address of the program's call */
    struct bj_stopwatch *stopwatch; /* set if the call is timed. Then the binding must tell it of the return */
};

/* Where one side's blocks lie. */
struct bj_layout {
    bool even;
    bool absolute; /* the buffer is MPI_BOTTOM */
    int members;
    struct bj_block first;   /* if even; the rest follow it, */
    uintptr_t stride;        /* this far apart */
    struct bj_block *blocks; /* otherwise */
};

/* The size of an even call's blocks, from arguments that may be wrong. */
uint64_t bj_call_block_bytes(const struct bj_call *call);

/* How many elements a v or w call receives, likewise. */
uint64_t bj_call_elements(const struct bj_call *call, int members);

/*
 * Returns MPI_SUCCESS or, for arguments that MPI refuses, its error class and why. Unlike some MPIs it allows a
 * null type in the w form where the count is 0. Either way the caller frees both layouts' `blocks`.
 */
int bj_call_lay_out(const struct bj_call *call, int rank, int members, struct bj_layout *send,
                    struct bj_layout *receive, struct bj_fault *fault);

struct bj_block bj_layout_block(const struct bj_layout *layout, int member);

#endif
