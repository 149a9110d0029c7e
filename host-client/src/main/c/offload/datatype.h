/* What a datatype's elements look like in memory. */
#ifndef BJ_DATATYPE_H
#define BJ_DATATYPE_H

#include "hostmpi/hostmpi.h"

struct bj_datatype {
    MPI_Datatype handle;
    uint64_t bytes;      /* of data in one element */
    MPI_Aint extent;     /* from one element to the next */
    MPI_Aint first_byte; /* of an element's data, from its address */
    bool dense;          /* an element's data is one run of memory, in the order in which MPI sends it */
};

void bj_datatype_start(void);

/* Returns false for a type that MPI would refuse: a null or uncommitted one. */
bool bj_datatype_describe(MPI_Datatype handle, struct bj_datatype *type);

/* Whether the data of `count` elements is one run of memory, in order. */
bool bj_datatype_is_contiguous(const struct bj_datatype *type, int64_t count);

/* Returns UINT64_MAX on overflow. */
uint64_t bj_datatype_bytes(const struct bj_datatype *type, int64_t count);

/* Returns an equal type that stays valid, whatever the program does with its own, until bj_datatype_release. */
MPI_Datatype bj_datatype_retain(MPI_Datatype handle);

void bj_datatype_release(MPI_Datatype handle);

#endif
