/* The calls that make and free communicators, in C and Fortran. */
#include "base.h"
#include "bindings/entry.h"
#include "offload/group.h"
#include "offload/lineage.h"
#include "offload/offload.h"

/* A wrapper behind us may make the same call again, under another name. */
static BJ_THREAD_LOCAL int depth;

static bool enter(void)
{
    return depth++ == 0 && bj_offload_is_active();
}

/* Returns whether the call that ends here is the program's own, and has succeeded. */
static bool leave(int status)
{
    return --depth == 0 && status == MPI_SUCCESS && bj_offload_is_active();
}

/* clang-format off */
#define CONSTRUCTOR(Name, name, NAME, between) \
    int bj_entry_MPI_##Name(MPI_Comm parent BJ_WORDS_##between(bj_word), MPI_Comm *made) \
    { \
        enter(); \
        int status = BJ_NEXT(Name)(parent BJ_WORDS_##between(), made); \
        if (leave(status)) { \
            bj_lineage_on_made(parent, *made); \
        } \
        return status; \
    } \
    static void fortran_##name(int spelling, MPI_Fint *parent BJ_WORDS_##between(bj_word), MPI_Fint *made, \
                               MPI_Fint *ierror) \
    { \
        MPI_Fint status = MPI_SUCCESS; \
        enter(); \
        BJ_NEXT_FORTRAN(name, NAME, spelling)(parent BJ_WORDS_##between(), made, &status); \
        if (leave(status)) { \
            bj_lineage_on_made(bj_mpi.Comm_f2c(*parent), bj_mpi.Comm_f2c(*made)); \
        } \
        bj_fortran_report(status, ierror); \
    } \
    BJ_FORTRAN(name, NAME, (MPI_Fint *parent BJ_WORDS_##between(bj_word), MPI_Fint *made, MPI_Fint *ierror), \
               (parent BJ_WORDS_##between(), made, ierror))
/* clang-format on */
BJ_CONSTRUCTORS(CONSTRUCTOR)

BJ_AS_IN_MPI(Comm_create_group);
int bj_entry_MPI_Comm_create_group(MPI_Comm parent, MPI_Group members, int tag, MPI_Comm *made)
{
    enter();
    int status = BJ_NEXT(Comm_create_group)(parent, members, tag, made);
    if (leave(status)) {
        bj_lineage_on_made_by_members(parent, tag, *made);
    }
    return status;
}

static void fortran_comm_create_group(int spelling, MPI_Fint *parent, void *members, MPI_Fint *tag, MPI_Fint *made,
                                      MPI_Fint *ierror)
{
    MPI_Fint status = MPI_SUCCESS;
    enter();
    BJ_NEXT_FORTRAN(comm_create_group, COMM_CREATE_GROUP, spelling)(parent, members, tag, made, &status);
    if (leave(status)) {
        bj_lineage_on_made_by_members(bj_mpi.Comm_f2c(*parent), *tag, bj_mpi.Comm_f2c(*made));
    }
    bj_fortran_report(status, ierror);
}
BJ_FORTRAN(comm_create_group, COMM_CREATE_GROUP, (void *parent, void *members, void *tag, void *made, void *ierror),
           (parent, members, tag, made, ierror))

BJ_AS_IN_MPI(Comm_idup);
int bj_entry_MPI_Comm_idup(MPI_Comm parent, MPI_Comm *made, MPI_Request *request)
{
    if (enter()) {
        bj_lineage_begin_copy(parent);
    }
    int status = BJ_NEXT(Comm_idup)(parent, made, request);
    leave(status);
    bj_lineage_end_copy();
    return status;
}

static void fortran_comm_idup(int spelling, MPI_Fint *parent, void *made, void *request, void *ierror)
{
    if (enter()) {
        bj_lineage_begin_copy(bj_mpi.Comm_f2c(*parent));
    }
    BJ_NEXT_FORTRAN(comm_idup, COMM_IDUP, spelling)(parent, made, request, ierror);
    leave(MPI_SUCCESS);
    bj_lineage_end_copy();
}
BJ_FORTRAN(comm_idup, COMM_IDUP, (void *parent, void *made, void *request, void *ierror),
           (parent, made, request, ierror))

BJ_AS_IN_MPI(Comm_free);
int bj_entry_MPI_Comm_free(MPI_Comm *comm)
{
    if (!bj_offload_is_active() || comm == NULL || !bj_group_try_defer_free(*comm)) {
        return BJ_NEXT(Comm_free)(comm);
    }
    *comm = bj_mpi.comm_null;
    return MPI_SUCCESS;
}

static void fortran_comm_free(int spelling, MPI_Fint *comm, MPI_Fint *ierror)
{
    if (bj_offload_is_active() && bj_group_try_defer_free(bj_mpi.Comm_f2c(*comm))) {
        *comm = bj_mpi.Comm_c2f(bj_mpi.comm_null);
        bj_fortran_report(MPI_SUCCESS, ierror);
    } else {
        BJ_NEXT_FORTRAN(comm_free, COMM_FREE, spelling)(comm, ierror);
    }
}
BJ_FORTRAN(comm_free, COMM_FREE, (void *comm, void *ierror), (comm, ierror))
