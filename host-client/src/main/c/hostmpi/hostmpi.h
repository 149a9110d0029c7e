/*
 * The program's MPI library. libbluejay is not linked against one: when preloaded it would load its own choice ahead
 * of the program's, and into every shell besides. So all calls and predefined handles go through this table.
 */
#ifndef BJ_LIBRARY_H
#define BJ_LIBRARY_H

#include "transport.h"

#include <mpi.h>
#include <stdbool.h>

/* clang-format off */
#define BJ_MPI_FUNCTIONS(X) \
    X(Init) X(Init_thread) X(Finalize) X(Get_library_version) \
    X(Alltoall) X(Alltoallv) X(Alltoallw) X(Ialltoall) X(Ialltoallv) X(Ialltoallw) \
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

struct bj_mpi {
#define BJ_DECLARE(name) __typeof__(PMPI_##name) *(name);
    BJ_MPI_FUNCTIONS(BJ_DECLARE)
#undef BJ_DECLARE

    MPI_Comm comm_world;
    MPI_Comm comm_self;
    MPI_Comm comm_null;
    MPI_Datatype byte;
    MPI_Datatype integer;
    MPI_Datatype datatype_null;
    MPI_Op min;
    MPI_Errhandler errors_return;
    MPI_Errhandler errors_are_fatal;
    MPI_Comm_copy_attr_function *comm_null_copy;
    MPI_Type_copy_attr_function *type_null_copy;
    MPI_Type_delete_attr_function *type_null_delete;

    /* Open MPI's progress engine. A callback returns how much work it did. */
    void (*progress)(void);
    int (*progress_register)(int (*callback)(void));
    int (*progress_unregister)(int (*callback)(void));

    void *scope; /* for bj_symbol_find */

    /* If false, the table is good only for passing calls on, and `mismatch` says why. */
    bool usable;
    struct bj_error mismatch;
};

extern struct bj_mpi bj_mpi;

/* Fills the table on the first call. */
void bj_mpi_load(void);

#endif
