/*
 * The Fortran entry points. An MPI's own may go straight to PMPI_*, past the C ones.
 *
 * One function serves mpif.h, `use mpi` and `use mpi_f08`: a handle of the last is a record of one integer, so it is
 * passed alike, and only its `ierror` may be absent. That holds where mpi_f08 passes buffers as addresses and not as
 * descriptors, as Open MPI's does. Calls that stay on the host go on under the name by which they came.
 */
#include "base.h"
#include "bindings/collectives.h"
#include "bindings/tools.h"
#include "hostmpi/hostmpi.h"
#include "offload/group.h"
#include "offload/init.h"
#include "offload/offload.h"

#include <pthread.h>
#include <stdlib.h>

_Static_assert(sizeof(MPI_Fint) == sizeof(int), "arrays of Fortran integers are read as arrays of int");

/* What Fortran compilers call a subroutine. Each name goes on by itself, as a tool may call one from another. */
/* clang-format off */
#define SPELLINGS(X, name, NAME, ...) \
    X(0, mpi_##name, name, __VA_ARGS__) X(1, mpi_##name##_, name, __VA_ARGS__) X(2, mpi_##name##__, name, __VA_ARGS__) \
    X(3, mpi_##name##_f08_, name, __VA_ARGS__) X(4, MPI_##NAME, name, __VA_ARGS__)
#define SPELLING_COUNT 5

/* Exports `name`, which takes the spelling's number first. */
#define LIST(...) __VA_ARGS__
#define EXPORT_ONE(spelling, symbol, name, parameters, arguments) void symbol parameters { name(spelling, LIST arguments); }
#define EXPORT(name, NAME, parameters, arguments) SPELLINGS(EXPORT_ONE, name, NAME, parameters, arguments)
/* clang-format on */

/* As struct bj_call, but Fortran passes everything by reference. */
struct call {
    enum bj_form form;
    struct side {
        const void *buffer;
        const MPI_Fint *count, *counts, *displacements, *type, *types;
    } send, receive;
    const MPI_Fint *comm;
    MPI_Fint *request;
};

/* clang-format off */
#define PARAMETER(type, side, field) void *side##_##field,
#define PARAMETERS(FORM, IF_REQUEST) \
    BJ_PARAMETERS_##FORM(PARAMETER) MPI_Fint *comm, IF_REQUEST(MPI_Fint *request,) MPI_Fint *ierror
#define ARGUMENTS(FORM, IF_REQUEST) BJ_PARAMETERS_##FORM(BJ_ARGUMENT) comm, IF_REQUEST(request,) ierror
/* clang-format on */

#define DECLARE_NEXT(Name, name, NAME, FORM, IF_REQUEST)                                                               \
    static void (*next_##name[SPELLING_COUNT])(PARAMETERS(FORM, IF_REQUEST));
BJ_COLLECTIVES(DECLARE_NEXT)
static void (*next_init[SPELLING_COUNT])(MPI_Fint *ierror);
static void (*next_init_thread[SPELLING_COUNT])(MPI_Fint *required, MPI_Fint *provided, MPI_Fint *ierror);
static void (*next_comm_free[SPELLING_COUNT])(MPI_Fint *comm, MPI_Fint *ierror);

static void find_host(void)
{
    bj_hostmpi_load();
#define FIND_ONE(spelling, symbol, name, ...) next_##name[spelling] = bj_hostmpi_fortran_function(#symbol, #name);
#define FIND_NEXT(Name, name, NAME, ...) SPELLINGS(FIND_ONE, name, NAME, )
    BJ_COLLECTIVES(FIND_NEXT)
    FIND_NEXT(Init, init, INIT, )
    FIND_NEXT(Init_thread, init_thread, INIT_THREAD, )
    FIND_NEXT(Comm_free, comm_free, COMM_FREE, )
}

static void load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_host);
}

static void report(MPI_Fint status, MPI_Fint *ierror)
{
    if (ierror != NULL) {
        *ierror = status;
    }
}

static void init(int spelling, MPI_Fint *ierror)
{
    load();
    MPI_Fint status = MPI_SUCCESS;
    next_init[spelling](&status);
    report(bj_init_after_mpi(bj_tools_after_init(status)), ierror);
}
EXPORT(init, INIT, (MPI_Fint * ierror), (ierror))

static void init_thread(int spelling, MPI_Fint *required, MPI_Fint *provided, MPI_Fint *ierror)
{
    load();
    MPI_Fint status = MPI_SUCCESS;
    next_init_thread[spelling](required, provided, &status);
    report(bj_init_after_mpi(bj_tools_after_init(status)), ierror);
}
EXPORT(init_thread, INIT_THREAD, (MPI_Fint * required, MPI_Fint *provided, MPI_Fint *ierror),
       (required, provided, ierror))

static void comm_free(int spelling, MPI_Fint *comm, MPI_Fint *ierror)
{
    load();
    MPI_Fint status = MPI_SUCCESS;
    if (bj_offload_is_active() && bj_group_try_defer_free(bj_mpi.Comm_f2c(*comm))) {
        *comm = bj_mpi.Comm_c2f(bj_mpi.comm_null);
    } else {
        next_comm_free[spelling](comm, &status);
    }
    report(status, ierror);
}
EXPORT(comm_free, COMM_FREE, (MPI_Fint * comm, MPI_Fint *ierror), (comm, ierror))

/* Returns an array to free, or NULL for a communicator on which nothing is offloaded. */
static MPI_Datatype *convert_types(const MPI_Fint *types, MPI_Comm comm)
{
    int inter = 1;
    int members = 0;
    if (!bj_comm_is_null(comm)) {
        bj_mpi.Comm_test_inter(comm, &inter);
        bj_mpi.Comm_size(comm, &members);
    }
    if (inter) {
        return NULL;
    }
    MPI_Datatype *converted = bj_allocate(members, sizeof(MPI_Datatype));
    for (int i = 0; i < members; i++) {
        converted[i] = bj_mpi.Type_f2c(types[i]);
    }
    return converted;
}

static struct bj_side convert(const struct side *side, MPI_Comm comm)
{
    struct bj_side converted = {.buffer = bj_hostmpi_buffer_f2c(side->buffer)};
    if (converted.buffer != MPI_IN_PLACE) {
        converted.count = side->count != NULL ? *side->count : 0;
        converted.counts = side->counts;
        converted.displacements = side->displacements;
        converted.type = side->type != NULL ? bj_mpi.Type_f2c(*side->type) : BJ_NO_HANDLE;
        converted.types = side->types != NULL ? convert_types(side->types, comm) : NULL;
    }
    return converted;
}

static bool try_offload(const struct call *fortran, MPI_Fint *ierror)
{
    MPI_Request request = BJ_NO_HANDLE;
    struct bj_call call = {.form = fortran->form, .request = fortran->request != NULL ? &request : NULL};
    if (bj_offload_is_active()) {
        call.comm = bj_mpi.Comm_f2c(*fortran->comm);
        call.send = convert(&fortran->send, call.comm);
        call.receive = convert(&fortran->receive, call.comm);
    }
    int status = MPI_SUCCESS;
    bool offloaded = bj_offload_try_alltoall(&call, &status);
    free((void *)call.send.types);
    free((void *)call.receive.types);
    if (offloaded) {
        if (fortran->request != NULL && request != BJ_NO_HANDLE) {
            *fortran->request = bj_mpi.Request_c2f(request);
        }
        report(status, ierror);
    }
    return offloaded;
}

/* clang-format off */
#define ENTRY_POINT(Name, name, NAME, FORM, IF_REQUEST) \
    static void name(int spelling, PARAMETERS(FORM, IF_REQUEST)) \
    { \
        load(); \
        struct call call = { \
            .form = BJ_FORM_##FORM, BJ_PARAMETERS_##FORM(BJ_FIELD) .comm = comm, IF_REQUEST(.request = request)}; \
        bool came_back = bj_tools_passing_on; \
        if (came_back || !try_offload(&call, ierror)) { \
            bj_tools_passing_on = true; \
            next_##name[spelling](ARGUMENTS(FORM, IF_REQUEST)); \
            bj_tools_passing_on = came_back; \
        } \
    } \
    EXPORT(name, NAME, (PARAMETERS(FORM, IF_REQUEST)), (ARGUMENTS(FORM, IF_REQUEST)))
/* clang-format on */
BJ_COLLECTIVES(ENTRY_POINT)
