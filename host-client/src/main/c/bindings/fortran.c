/*
 * The Fortran entry points. An MPI's own may go straight to PMPI_*, past the C ones.
 *
 * One function serves mpif.h, `use mpi` and `use mpi_f08`: a handle of the last is a record of one integer, so it is
 * passed alike, and only its `ierror` may be absent. That holds where mpi_f08 passes buffers as addresses and not as
 * descriptors, as Open MPI's does. Calls that stay on the host go to MPI's Fortran entry point.
 */
#include "base.h"
#include "bindings/collectives.h"
#include "hostmpi/hostmpi.h"
#include "offload/group.h"
#include "offload/init.h"
#include "offload/offload.h"

#include <pthread.h>
#include <stdlib.h>

_Static_assert(sizeof(MPI_Fint) == sizeof(int), "arrays of Fortran integers are read as arrays of int");

/* The names that Fortran compilers give a subroutine. */
#define EXPORT(name, NAME)                                                                                             \
    extern __typeof__(name) mpi_##name __attribute__((alias(#name)));                                                  \
    extern __typeof__(name) mpi_##name##_ __attribute__((alias(#name)));                                               \
    extern __typeof__(name) mpi_##name##__ __attribute__((alias(#name)));                                              \
    extern __typeof__(name) mpi_##name##_f08_ __attribute__((alias(#name)));                                           \
    extern __typeof__(name) MPI_##NAME __attribute__((alias(#name)))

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
/* clang-format on */

#define DECLARE_PMPI(Name, name, NAME, FORM, IF_REQUEST) static void (*pmpi_##name)(PARAMETERS(FORM, IF_REQUEST));
BJ_COLLECTIVES(DECLARE_PMPI)
static void (*host_init)(MPI_Fint *ierror);
static void (*host_init_thread)(MPI_Fint *required, MPI_Fint *provided, MPI_Fint *ierror);
static void (*host_comm_free)(MPI_Fint *comm, MPI_Fint *ierror);

static void find_host(void)
{
    bj_hostmpi_load();
    host_init = bj_hostmpi_fortran_function("init");
    host_init_thread = bj_hostmpi_fortran_function("init_thread");
    host_comm_free = bj_hostmpi_fortran_function("comm_free");
#define FIND_PMPI(Name, name, ...) pmpi_##name = bj_hostmpi_fortran_function(#name);
    BJ_COLLECTIVES(FIND_PMPI)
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

static void init(MPI_Fint *ierror)
{
    load();
    MPI_Fint status = MPI_SUCCESS;
    host_init(&status);
    report(bj_init_after_mpi(status), ierror);
}
EXPORT(init, INIT);

static void init_thread(MPI_Fint *required, MPI_Fint *provided, MPI_Fint *ierror)
{
    load();
    MPI_Fint status = MPI_SUCCESS;
    host_init_thread(required, provided, &status);
    report(bj_init_after_mpi(status), ierror);
}
EXPORT(init_thread, INIT_THREAD);

static void comm_free(MPI_Fint *comm, MPI_Fint *ierror)
{
    load();
    MPI_Fint status = MPI_SUCCESS;
    if (bj_offload_is_active() && bj_group_try_defer_free(bj_mpi.Comm_f2c(*comm))) {
        *comm = bj_mpi.Comm_c2f(bj_mpi.comm_null);
    } else {
        host_comm_free(comm, &status);
    }
    report(status, ierror);
}
EXPORT(comm_free, COMM_FREE);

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
        if (fortran->request != NULL) {
            *fortran->request = bj_mpi.Request_c2f(request);
        }
        report(status, ierror);
    }
    return offloaded;
}

/* clang-format off */
#define ENTRY_POINT(Name, name, NAME, FORM, IF_REQUEST) \
    static void name(PARAMETERS(FORM, IF_REQUEST)) \
    { \
        load(); \
        struct call call = { \
            .form = BJ_FORM_##FORM, BJ_PARAMETERS_##FORM(BJ_FIELD) .comm = comm, IF_REQUEST(.request = request)}; \
        if (!try_offload(&call, ierror)) { \
            pmpi_##name(BJ_PARAMETERS_##FORM(BJ_ARGUMENT) comm, IF_REQUEST(request,) ierror); \
        } \
    } \
    EXPORT(name, NAME);
/* clang-format on */
BJ_COLLECTIVES(ENTRY_POINT)
