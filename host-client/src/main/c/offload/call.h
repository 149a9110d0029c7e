/* The arguments of a collective call. They are the program's, and last only until it returns. */
#ifndef BJ_CALL_H
#define BJ_CALL_H

#include "bluejay.h"
#include "fault.h"
#include "offload/layout.h"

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
    int root;
};

/* Where a call's blocks lie, or what is wrong with its arguments. */
struct bj_blocks {
    struct bj_layout send;
    struct bj_layout receive;
    int error_class;
};

/* What a persistent request has worked out from its arguments, for all its starts. */
struct bj_kept_call {
    struct bj_group *group; /* its own; NULL if nothing can be offloaded */
    struct bj_profile_row *row;
    uint64_t size;       /* as bj_call_size gives it */
    uint64_t sent_bytes; /* as bj_call_sent_bytes does */
    struct bj_blocks blocks;
    struct bj_fault fault;
    uint64_t digest; /* the session's */
};

struct bj_call {
    enum bluejay_collective collective;
    enum bj_form form; /* of the receiving side. Only an alltoall sends more than one block */
    bool has_large_counts;
    struct bj_side send;
    struct bj_side receive; /* a broadcast has only this one, with its root */
    MPI_Comm comm;
    MPI_Request *request;           /* NULL for a blocking call */
    const void *caller;             /* the return address of the program's call */
    struct bj_kept_call *kept;      /* for a start. Then the sides' arrays and types, and `comm`, may have gone */
    struct bj_stopwatch *stopwatch; /* set if the call is timed. Then the binding must tell it of the return */
};

/* These three take arguments that may be wrong. */

/* The size of an even call's blocks. */
uint64_t bj_call_block_bytes(const struct bj_call *call);

/* That or, of a v or w call, how many elements it receives. */
uint64_t bj_call_size(const struct bj_call *call, int members);

/* What the rank has for all members, itself included. An allgatherv's blocks differ, so it is what it receives. */
uint64_t bj_call_sent_bytes(const struct bj_call *call, int members);

/*
 * For arguments that MPI refuses, sets the error class and the fault. Unlike some MPIs it allows a null type in the w
 * form where the count is 0. Either way the caller frees both layouts.
 */
struct bj_blocks bj_call_lay_out(const struct bj_call *call, int rank, int members, struct bj_fault *fault);

#endif
