/*
 * The program's MPI library, and all that libbluejay needs of it beyond the standard. One file implements this for each
 * family of MPIs, and is compiled against that family's mpi.h: so far openmpi.c, and a library holds one. The other
 * rooms call standard MPI only, also where they avoid a fault of one MPI.
 *
 * libbluejay is not linked against an MPI: when preloaded it would load its own choice ahead of the program's, and into
 * every shell besides. So its own calls, which no tool sees, and all predefined handles go through `bj_mpi`.
 */
#ifndef BJ_HOSTMPI_H
#define BJ_HOSTMPI_H

#include "transport.h"

#include <mpi.h>
#include <stdbool.h>

/* No MPI gives out this handle, whether its handles are pointers or integers. */
#define BJ_NO_HANDLE 0

/* clang-format off */
#define BJ_MPI_FUNCTIONS(X) \
    X(Finalize) X(Get_library_version) \
    X(Allgather) X(Allreduce) X(Bcast) X(Ibcast) X(Irecv) X(Isend) X(Test) X(Testall) \
    X(Grequest_start) X(Grequest_complete) X(Request_c2f) \
    X(Add_error_code) X(Add_error_string) X(Comm_call_errhandler) X(Comm_set_errhandler) \
    X(Comm_get_errhandler) X(Errhandler_free) \
    X(Comm_rank) X(Comm_size) X(Comm_test_inter) X(Comm_get_parent) X(Comm_dup) X(Comm_free) X(Comm_c2f) X(Comm_f2c) \
    X(Comm_create_keyval) X(Comm_get_attr) X(Comm_set_attr) \
    X(Comm_group) X(Group_translate_ranks) X(Group_free) \
    X(Type_size_x) X(Type_get_extent) X(Type_get_true_extent) X(Type_get_envelope) X(Type_get_contents) \
    X(Type_contiguous) X(Type_create_resized) X(Type_create_struct) X(Type_commit) X(Type_free) X(Type_f2c) \
    X(Type_create_keyval) X(Type_get_attr) X(Type_set_attr) X(Pack) X(Unpack)
/* clang-format on */

extern struct bj_mpi {
#define BJ_DECLARE(name) __typeof__(PMPI_##name) *(name);
    BJ_MPI_FUNCTIONS(BJ_DECLARE)
#undef BJ_DECLARE
    MPI_Comm comm_world, comm_self, comm_null;
    MPI_Datatype byte, integer, datatype_null;
    MPI_Op min;
    MPI_Errhandler errors_return, errors_are_fatal;
    MPI_Comm_copy_attr_function *comm_null_copy;
    MPI_Type_copy_attr_function *type_null_copy;
    MPI_Type_delete_attr_function *type_null_delete;

    /* A duplicate of comm_self whose errors return, for as long as the library is active. */
    MPI_Comm private_self;

    /* If false, the program runs on another MPI, and `mismatch` says which. Then calls may only be passed on. */
    bool usable;
    struct bj_error mismatch;
} bj_mpi;

/* Fills `bj_mpi`, once, and must come before all else here. Ends the process if the program has loaded no MPI. */
void bj_hostmpi_load(void);

/*
 * Where a call of the program goes on to: the next tool that wraps it, or else MPI. Names are as in "Alltoall" for C,
 * and "alltoall" for Fortran, where `symbol` is how the program has spelled it.
 */
void *bj_hostmpi_c_function(const char *name);
void *bj_hostmpi_fortran_function(const char *symbol, const char *name);

/* Turns Fortran's MPI_IN_PLACE and MPI_BOTTOM into those of C. Only after bj_hostmpi_fortran_function. */
const void *bj_hostmpi_buffer_f2c(const void *buffer);

/* Whether the launcher has put the ranks on several machines. False if it does not say. */
bool bj_hostmpi_spans_machines(void);

/* For when `bj_mpi` is not usable: not even a rank can be asked of an MPI whose handles we do not know. */
int bj_hostmpi_rank_from_launcher(void);

/*
 * Until the stop, every wait and test call of the program runs `poll`, which returns how much work it did. It runs on
 * any thread, on several at once, and again from inside the MPI calls that it makes.
 */
void bj_hostmpi_start_polling(int (*poll)(void));
void bj_hostmpi_stop_polling(void);

/* Gives MPI one turn to advance its own traffic, and runs `poll`. Never blocks. */
void bj_hostmpi_progress(void);

/*
 * Makes a request that works in every wait and test call, and cannot be cancelled. Once it is complete, those calls
 * return what `query` does. MPI takes over `state`, which is from malloc, and may free it from the completion on.
 */
MPI_Request bj_hostmpi_start_request(MPI_Grequest_query_function *query, void *state);
void bj_hostmpi_complete_request(MPI_Request request);

static inline bool bj_comm_is_null(MPI_Comm comm)
{
    return comm == BJ_NO_HANDLE || comm == bj_mpi.comm_null;
}

#endif
