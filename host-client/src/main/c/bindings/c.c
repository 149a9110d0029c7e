/* The C entry points, which C++ and mpi4py use too. */
#include "bindings/collectives.h"
#include "bindings/tools.h"
#include "hostmpi/hostmpi.h"
#include "offload/group.h"
#include "offload/init.h"
#include "offload/offload.h"

#include <pthread.h>

#define WRAPPED(ROW) BJ_COLLECTIVES(ROW) ROW(Init, ) ROW(Init_thread, ) ROW(Comm_free, )

#define DECLARE_NEXT(Name, ...) static __typeof__(MPI_##Name) *next_##Name;
WRAPPED(DECLARE_NEXT)

static void find_host(void)
{
    bj_hostmpi_load();
#define FIND_NEXT(Name, ...) next_##Name = bj_hostmpi_c_function(#Name);
    WRAPPED(FIND_NEXT)
}

static void load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_host);
}

int MPI_Init(int *argc, char ***argv)
{
    load();
    return bj_init_after_mpi(bj_tools_after_init(next_Init(argc, argv)));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    load();
    return bj_init_after_mpi(bj_tools_after_init(next_Init_thread(argc, argv, required, provided)));
}

int MPI_Comm_free(MPI_Comm *comm)
{
    load();
    if (!bj_offload_is_active() || comm == NULL || !bj_group_try_defer_free(*comm)) {
        return next_Comm_free(comm);
    }
    *comm = bj_mpi.comm_null;
    return MPI_SUCCESS;
}

/* clang-format off */
#define PARAMETER(type, side, field) type side##_##field,
#define ENTRY_POINT(Name, name, NAME, FORM, IF_REQUEST) \
    int MPI_##Name(BJ_PARAMETERS_##FORM(PARAMETER) MPI_Comm comm IF_REQUEST(, MPI_Request *request)) \
    { \
        load(); \
        struct bj_call call = { \
            .form = BJ_FORM_##FORM, BJ_PARAMETERS_##FORM(BJ_FIELD) .comm = comm, IF_REQUEST(.request = request)}; \
        int status = MPI_SUCCESS; \
        if (!bj_tools_passing_on && bj_offload_try_alltoall(&call, &status)) { \
            return status; \
        } \
        return next_##Name(BJ_PARAMETERS_##FORM(BJ_ARGUMENT) comm IF_REQUEST(, request)); \
    }
/* clang-format on */
BJ_COLLECTIVES(ENTRY_POINT)
