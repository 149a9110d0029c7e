/*
 * The program's MPI library, and all that libbluejay needs of it beyond the standard. One file implements this for each
 * family of MPIs, and is empty unless it is compiled against that family's mpi.h. The other rooms call standard MPI
 * only, also where they avoid a fault of one MPI.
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

#ifdef OPEN_MPI
/* MPI runs our poll inside every call that waits or tests. If not, the bindings must wrap those calls. */
#define BJ_HOSTMPI_POLLS true
/* A new error code of a predefined class can have a string. MPICH accepts one, and then prints another. */
#define BJ_HOSTMPI_KEEPS_CAUSES true
/* Waits and tests know that a persistent collective is inactive before its first start. MPICH's wait for it. */
#define BJ_HOSTMPI_SKIPS_UNSTARTED true
#define BJ_ERR_MISPLACED_IN_PLACE MPI_ERR_ARG
#else
#define BJ_HOSTMPI_POLLS false
#define BJ_HOSTMPI_KEEPS_CAUSES false
#define BJ_HOSTMPI_SKIPS_UNSTARTED false
#define BJ_ERR_MISPLACED_IN_PLACE MPI_ERR_BUFFER
#endif

/* The highest tag that every MPI allows. Messages on `private_self` have lower ones. */
#define BJ_UNUSED_TAG 32767

/* clang-format off */
#define BJ_MPI_FUNCTIONS(X) \
    X(Finalize) X(Allgather) X(Allreduce) X(Bcast) X(Ibcast) X(Ibarrier) \
    X(Irecv) X(Isend) X(Iprobe) X(Get_count) X(Test) X(Testall) X(Error_class) X(Grequest_start) X(Grequest_complete) \
    X(Add_error_code) X(Add_error_string) X(Comm_call_errhandler) X(Comm_set_errhandler) \
    X(Comm_get_errhandler) X(Errhandler_free) \
    X(Comm_rank) X(Comm_size) X(Comm_remote_size) X(Comm_test_inter) X(Comm_get_parent) X(Comm_dup) X(Comm_free) \
    X(Comm_create_keyval) X(Comm_get_attr) X(Comm_set_attr) \
    X(Comm_group) X(Group_translate_ranks) X(Group_free) \
    X(Type_size_x) X(Type_get_extent) X(Type_get_true_extent) X(Type_get_envelope) X(Type_get_contents) \
    X(Type_contiguous) X(Type_create_resized) X(Type_create_struct) X(Type_commit) X(Type_free) \
    X(Type_create_keyval) X(Type_get_attr) X(Type_set_attr) X(Pack) X(Unpack)
/* clang-format on */

extern struct bj_mpi {
#define BJ_DECLARE(name) __typeof__(PMPI_##name) *(name);
    BJ_MPI_FUNCTIONS(BJ_DECLARE)
#undef BJ_DECLARE

    /* Some MPIs have these only as macros. */
    MPI_Comm (*Comm_f2c)(MPI_Fint comm);
    MPI_Fint (*Comm_c2f)(MPI_Comm comm);
    MPI_Datatype (*Type_f2c)(MPI_Fint type);
    MPI_Request (*Request_f2c)(MPI_Fint request);
    MPI_Fint (*Request_c2f)(MPI_Request request);

    /* NULL unless the MPI has large counts. Then only these can read a type that was made with them. */
    int (*Type_get_envelope_c)(MPI_Datatype type, MPI_Count *integers, MPI_Count *addresses, MPI_Count *large_counts,
                               MPI_Count *types, int *combiner);
    int (*Type_get_contents_c)(MPI_Datatype type, MPI_Count max_integers, MPI_Count max_addresses,
                               MPI_Count max_large_counts, MPI_Count max_types, int *integers, MPI_Aint *addresses,
                               MPI_Count *large_counts, MPI_Datatype *types);

    MPI_Comm comm_world, comm_self, comm_null;
    MPI_Datatype byte, integer, datatype_null;
    MPI_Request request_null;
    MPI_Op min;
    MPI_Errhandler errors_return, errors_are_fatal;
    MPI_Comm_copy_attr_function *comm_null_copy;
    MPI_Type_copy_attr_function *type_null_copy;
    MPI_Type_delete_attr_function *type_null_delete;

    /* A duplicate of comm_self whose errors return, for as long as the library is active. */
    MPI_Comm private_self;
} bj_mpi;

/* Fills `bj_mpi`, and must come before all else here. Returns NULL, or a symbol that the program's MPI lacks. */
const char *bj_hostmpi_load(void);

/* Turns Fortran's MPI_IN_PLACE and MPI_BOTTOM into those of C. */
const void *bj_hostmpi_buffer_f2c(const void *buffer);

#if !BJ_HOSTMPI_POLLS
/* Likewise MPI_STATUSES_IGNORE. Here, statuses and requests are the same in both languages. */
MPI_Status *bj_hostmpi_statuses_f2c(void *statuses);
#endif

/*
 * Until the stop, MPI runs `poll` at least in a wait or test that names one of our requests. It returns how much work
 * it did. It runs on any thread, on several at once, and again from inside the MPI calls that it makes.
 */
void bj_hostmpi_start_polling(int (*poll)(void));
void bj_hostmpi_stop_polling(void);

/* Until this says otherwise, MPI may skip most polls, which makes its own calls cheaper. Not from inside a poll. */
void bj_hostmpi_poll_closely(bool closely);

/* Collective. The last thing that we do inside MPI_Finalize. */
void bj_hostmpi_prepare_finalize(void);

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

static inline bool bj_comm_is_inter(MPI_Comm comm)
{
    int inter = 0;
    bj_mpi.Comm_test_inter(comm, &inter);
    return inter;
}

#endif
