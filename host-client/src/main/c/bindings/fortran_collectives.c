/* The collectives' entry points in Fortran. An MPI's own may go straight to PMPI_*, past the C ones. */
#include "base.h"
#include "bindings/entry.h"
#include "offload/offload.h"
#include "offload/persistent.h"
#include "offload/stopwatch.h"

#include <stdlib.h>

/* As struct bj_call, but Fortran passes everything by reference. */
struct call {
    enum bluejay_collective collective;
    enum bj_form form;
    struct side {
        const void *buffer;
        const MPI_Fint *count, *counts, *displacements, *type, *types, *root;
    } send, receive;
    const MPI_Fint *comm;
    MPI_Fint *request;
    const void *caller;
    struct bj_stopwatch *stopwatch;
};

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
        converted.root = side->root != NULL ? *side->root : 0;
        converted.counts = side->counts;
        converted.displacements = side->displacements;
        converted.type = side->type != NULL ? bj_mpi.Type_f2c(*side->type) : BJ_NO_HANDLE;
        converted.types = side->types != NULL ? convert_types(side->types, comm) : NULL;
    }
    return converted;
}

static struct bj_call convert_call(const struct call *fortran)
{
    struct bj_call call = {.collective = fortran->collective, .form = fortran->form, .caller = fortran->caller};
    if (bj_offload_reads_calls()) {
        call.comm = bj_mpi.Comm_f2c(*fortran->comm);
        call.send = convert(&fortran->send, call.comm);
        call.receive = convert(&fortran->receive, call.comm);
    }
    return call;
}

static void free_converted(const struct bj_call *call)
{
    free((void *)call->send.types);
    free((void *)call->receive.types);
}

static void add_persistent(const struct call *fortran)
{
    struct bj_call call = convert_call(fortran);
    bj_persistent_add(&call, bj_mpi.Request_f2c(*fortran->request));
    free_converted(&call);
}

static bool try_offload(struct call *fortran, int *status)
{
    MPI_Request request = BJ_NO_HANDLE;
    struct bj_call call = convert_call(fortran);
    call.request = fortran->request != NULL ? &request : NULL;
    bool offloaded = bj_offload_try(&call, status);
    free_converted(&call);
    if (fortran->request != NULL && request != BJ_NO_HANDLE) {
        *fortran->request = bj_mpi.Request_c2f(request);
    }
    fortran->stopwatch = call.stopwatch;
    return offloaded;
}

static void finish(const struct call *call, int status, MPI_Fint *ierror)
{
    if (call->stopwatch != NULL) {
        bool has_request = status == MPI_SUCCESS && call->request != NULL;
        MPI_Request request = has_request ? bj_mpi.Request_f2c(*call->request) : BJ_NO_HANDLE;
        bj_stopwatch_on_return(call->stopwatch, status, has_request ? &request : NULL);
    }
    bj_fortran_report(status, ierror);
}

/* clang-format off */
#define PARAMETER(type, side, field) void *side##_##field,
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a list of parameters. */
#define PARAMETERS(COLLECTIVE, FORM) BJ_PARAMETERS_##COLLECTIVE(FORM, PARAMETER, , ) MPI_Fint *comm
#define ARGUMENTS(COLLECTIVE, FORM) BJ_PARAMETERS_##COLLECTIVE(FORM, BJ_ARGUMENT, , ) comm
#define FIELDS(COLLECTIVE, FORM) \
    .collective = BLUEJAY_##COLLECTIVE, .form = BJ_FORM_##FORM, .caller = caller, \
    BJ_PARAMETERS_##COLLECTIVE(FORM, BJ_FIELD, , ) .comm = comm

#define ENTRY_POINTS(Name, name, NAME, COLLECTIVE, FORM, IF_REQUEST) \
    static void fortran_##name(int spelling, const void *caller, PARAMETERS(COLLECTIVE, FORM), \
                               IF_REQUEST(MPI_Fint *request,) MPI_Fint *ierror) \
    { \
        struct call call = {FIELDS(COLLECTIVE, FORM), IF_REQUEST(.request = request)}; \
        bool came_back = bj_passing_on; \
        int status = MPI_SUCCESS; \
        if (came_back || !try_offload(&call, &status)) { \
            bj_passing_on = true; \
            BJ_NEXT_FORTRAN(name, NAME, spelling)(ARGUMENTS(COLLECTIVE, FORM), IF_REQUEST(request,) &status); \
            bj_passing_on = came_back; \
        } \
        finish(&call, status, ierror); \
    } \
    BJ_FORTRAN(name, NAME, (PARAMETERS(COLLECTIVE, FORM), IF_REQUEST(MPI_Fint *request,) MPI_Fint *ierror), \
               (__builtin_return_address(0), ARGUMENTS(COLLECTIVE, FORM), IF_REQUEST(request,) ierror))

#define INIT_PARAMETERS(COLLECTIVE, FORM) PARAMETERS(COLLECTIVE, FORM), void *info, MPI_Fint *request, MPI_Fint *ierror
#define INIT_ARGUMENTS(COLLECTIVE, FORM) __builtin_return_address(0), ARGUMENTS(COLLECTIVE, FORM), info, request, ierror
#define INITS(Name, name, NAME, COLLECTIVE, FORM) \
    static void fortran_##name(int spelling, const void *caller, INIT_PARAMETERS(COLLECTIVE, FORM)) \
    { \
        bool came_back = bj_passing_on; \
        int status = MPI_SUCCESS; \
        bj_passing_on = true; \
        BJ_NEXT_FORTRAN(name, NAME, spelling)(ARGUMENTS(COLLECTIVE, FORM), info, request, &status); \
        bj_passing_on = came_back; \
        if (status == MPI_SUCCESS && !came_back) { \
            add_persistent(&(struct call){FIELDS(COLLECTIVE, FORM), .request = request}); \
        } \
        bj_fortran_report(status, ierror); \
    } \
    BJ_FORTRAN(name, NAME, (INIT_PARAMETERS(COLLECTIVE, FORM)), (INIT_ARGUMENTS(COLLECTIVE, FORM))) \
    BJ_MPIX_FORTRAN(name, NAME, (INIT_PARAMETERS(COLLECTIVE, FORM)), (INIT_ARGUMENTS(COLLECTIVE, FORM)))
/* clang-format on */
BJ_COLLECTIVES(ENTRY_POINTS)
BJ_PERSISTENT_COLLECTIVES(INITS)
