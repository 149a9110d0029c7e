/* The collectives' entry points in Fortran. An MPI's own may go straight to PMPI_*, past the C ones. */
#include "base.h"
#include "bindings/entry.h"
#include "offload/offload.h"
#include "offload/stopwatch.h"

#include <stdlib.h>

/* As struct bj_call, but Fortran passes everything by reference. */
struct call {
    enum bj_form form;
    struct side {
        const void *buffer;
        const MPI_Fint *count, *counts, *displacements, *type, *types;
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
        converted.counts = side->counts;
        converted.displacements = side->displacements;
        converted.type = side->type != NULL ? bj_mpi.Type_f2c(*side->type) : BJ_NO_HANDLE;
        converted.types = side->types != NULL ? convert_types(side->types, comm) : NULL;
    }
    return converted;
}

static bool try_offload(struct call *fortran, int *status)
{
    MPI_Request request = BJ_NO_HANDLE;
    struct bj_call call = {
        .form = fortran->form, .caller = fortran->caller, .request = fortran->request != NULL ? &request : NULL};
    if (bj_offload_reads_calls()) {
        call.comm = bj_mpi.Comm_f2c(*fortran->comm);
        call.send = convert(&fortran->send, call.comm);
        call.receive = convert(&fortran->receive, call.comm);
    }
    bool offloaded = bj_offload_try_alltoall(&call, status);
    free((void *)call.send.types);
    free((void *)call.receive.types);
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
#define PARAMETERS(FORM, IF_REQUEST) \
    BJ_PARAMETERS_##FORM(PARAMETER, , ) MPI_Fint *comm, IF_REQUEST(MPI_Fint *request,) MPI_Fint *ierror
#define ARGUMENTS(FORM, IF_REQUEST) BJ_PARAMETERS_##FORM(BJ_ARGUMENT, , ) comm, IF_REQUEST(request,)
#define ENTRY_POINTS(Name, name, NAME, FORM, IF_REQUEST) \
    static void fortran_##name(int spelling, const void *caller, PARAMETERS(FORM, IF_REQUEST)) \
    { \
        struct call call = { \
            .form = BJ_FORM_##FORM, .caller = caller, \
            BJ_PARAMETERS_##FORM(BJ_FIELD, , ) .comm = comm, IF_REQUEST(.request = request)}; \
        bool came_back = bj_passing_on; \
        int status = MPI_SUCCESS; \
        if (came_back || !try_offload(&call, &status)) { \
            bj_passing_on = true; \
            BJ_NEXT_FORTRAN(name, NAME, spelling)(ARGUMENTS(FORM, IF_REQUEST) &status); \
            bj_passing_on = came_back; \
        } \
        finish(&call, status, ierror); \
    } \
    BJ_FORTRAN(name, NAME, (PARAMETERS(FORM, IF_REQUEST)), \
               (__builtin_return_address(0), ARGUMENTS(FORM, IF_REQUEST) ierror))
/* clang-format on */
BJ_COLLECTIVES(ENTRY_POINTS)
