/*
 * Datatypes with their type maps, worked out from the MPI standard's definitions. Nothing here asks MPI what a type
 * holds, so expected bytes depend on neither Open MPI nor the library.
 */
#ifndef LAYOUT_H
#define LAYOUT_H

#include <mpi.h>
#include <stddef.h>

enum {
    LAYOUT_RUNS = 32
};

struct run {
    ptrdiff_t offset;
    size_t bytes;
};

struct layout {
    MPI_Datatype type;
    ptrdiff_t lower_bound;
    ptrdiff_t extent;
    size_t bytes;
    int runs;
    struct run run[LAYOUT_RUNS]; /* in the order in which they travel */
};

const struct layout *layout_basic(MPI_Datatype type, size_t bytes);
const struct layout *layout_int(void);

/* A predefined pair of a value and an int, such as MPI_DOUBLE_INT. */
const struct layout *layout_pair(MPI_Datatype type, size_t value_bytes, size_t int_offset, size_t extent);

const struct layout *layout_contiguous(int count, const struct layout *element);
const struct layout *layout_vector(int count, int length, int stride, const struct layout *element);

/* One element at each of these indices. */
const struct layout *layout_indexed(int count, const int *indices, const struct layout *element);

/* One element at each of these byte offsets, which must keep it aligned. */
const struct layout *layout_struct(int count, const MPI_Aint *offsets, const struct layout *element);

/* A rectangle within a matrix that is stored by rows. */
const struct layout *layout_subarray(const int whole[2], const int part[2], const int start[2],
                                     const struct layout *element);

const struct layout *layout_resized(const struct layout *element, ptrdiff_t extent);

/* Frees the datatypes that this thread has made, and keeps their maps. */
void layouts_free_types(void);

/* Frees all that this thread has made. */
void layouts_free(void);

#endif
