/*
 * The Fortran entry points. Open MPI's own go straight to PMPI_*, past the C ones.
 *
 * One function serves mpif.h, `use mpi` and `use mpi_f08`: a handle of the last is a record of one integer, so it is
 * passed alike, and only its `ierror` may be absent. Calls that stay on the host go to Open MPI's Fortran entry point.
 */
#include "base.h"
#include "hostmpi/hostmpi.h"
#include "hostmpi/symbols.h"
#include "offload/init.h"
#include "offload/offload.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

_Static_assert(sizeof(MPI_Fint) == sizeof(int), "arrays of Fortran integers are read as arrays of int");

/* The names that Fortran compilers give a subroutine. */
#define EXPORT(function, upper_case)                                                                                   \
    extern __typeof__(function) mpi_##function __attribute__((alias(#function)));                                      \
    extern __typeof__(function) mpi_##function##_ __attribute__((alias(#function)));                                   \
    extern __typeof__(function) mpi_##function##__ __attribute__((alias(#function)));                                  \
    extern __typeof__(function) mpi_##function##_f08_ __attribute__((alias(#function)));                               \
    extern __typeof__(function) MPI_##upper_case __attribute__((alias(#function)))

/*
 * A common block whose address stands for a constant. A library loaded with RTLD_LOCAL may have been bound to a copy
 * in its own scope.
 */
struct sentinel {
    const void *global;
    const void *local;
};

typedef MPI_Fint *ref;

static struct {
    void (*init)(ref);
    void (*init_thread)(ref, ref, ref);
    void (*comm_free)(ref, ref);
    void (*alltoall)(void *, ref, ref, void *, ref, ref, ref, ref);
    void (*ialltoall)(void *, ref, ref, void *, ref, ref, ref, ref, ref);
    void (*alltoallv)(void *, ref, ref, ref, void *, ref, ref, ref, ref, ref);
    void (*ialltoallv)(void *, ref, ref, ref, void *, ref, ref, ref, ref, ref, ref);
    void (*alltoallw)(void *, ref, ref, ref, void *, ref, ref, ref, ref, ref);
    void (*ialltoallw)(void *, ref, ref, ref, void *, ref, ref, ref, ref, ref, ref);
    struct sentinel in_place, bottom;
} host;

/* One side's arguments. `counts` and `types` point at one value each, where the form has only one. */
struct side {
    void *buffer;
    const MPI_Fint *counts;
    const MPI_Fint *displacements;
    const MPI_Fint *types;
};

static struct sentinel find_sentinel(void *scope, const char *name)
{
    return (struct sentinel){.global = bj_symbol_find(scope, name), .local = dlsym(scope, name)};
}

static void find_host(void)
{
    bj_mpi_load();
    void *scope = bj_symbol_scope("pmpi_init_");
    if (scope == NULL) {
        bj_say("this program calls MPI from Fortran, but has loaded no Fortran MPI library; link it with mpifort");
        exit(EXIT_FAILURE);
    }
    host.init = bj_symbol_find(scope, "pmpi_init_");
    host.init_thread = bj_symbol_find(scope, "pmpi_init_thread_");
    host.comm_free = bj_symbol_find(scope, "pmpi_comm_free_");
    host.alltoall = bj_symbol_find(scope, "pmpi_alltoall_");
    host.alltoallv = bj_symbol_find(scope, "pmpi_alltoallv_");
    host.alltoallw = bj_symbol_find(scope, "pmpi_alltoallw_");
    host.ialltoall = bj_symbol_find(scope, "pmpi_ialltoall_");
    host.ialltoallv = bj_symbol_find(scope, "pmpi_ialltoallv_");
    host.ialltoallw = bj_symbol_find(scope, "pmpi_ialltoallw_");
    host.in_place = find_sentinel(scope, "mpi_fortran_in_place_");
    host.bottom = find_sentinel(scope, "mpi_fortran_bottom_");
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

static bool is_sentinel(const void *buffer, struct sentinel sentinel)
{
    return buffer != NULL && (buffer == sentinel.global || buffer == sentinel.local);
}

/* The result's `types` need freeing. */
static struct bj_side convert(struct side side, enum bj_form form, int members)
{
    if (is_sentinel(side.buffer, host.in_place)) {
        return (struct bj_side){.buffer = MPI_IN_PLACE};
    }
    struct bj_side converted = {
        .buffer = is_sentinel(side.buffer, host.bottom) ? MPI_BOTTOM : side.buffer,
        .count = form == BJ_FORM_EVEN ? *side.counts : 0,
        .counts = side.counts,
        .displacements = side.displacements,
    };
    if (form != BJ_FORM_W) {
        converted.type = bj_mpi.Type_f2c(*side.types);
    } else if (members > 0) {
        MPI_Datatype *types = bj_allocate(members, sizeof(MPI_Datatype));
        for (int i = 0; i < members; i++) {
            types[i] = bj_mpi.Type_f2c(side.types[i]);
        }
        converted.types = types;
    }
    return converted;
}

/* Returns 0 for a communicator on which nothing is offloaded. */
static int count_members(MPI_Comm comm)
{
    int inter = 1;
    int members = 0;
    if (comm != NULL && comm != bj_mpi.comm_null) {
        bj_mpi.Comm_test_inter(comm, &inter);
        bj_mpi.Comm_size(comm, &members);
    }
    return inter ? 0 : members;
}

/* `request` is NULL for a blocking call. */
static bool offloads(enum bj_form form, struct side send, struct side receive, const MPI_Fint *comm, MPI_Fint *request,
                     MPI_Fint *ierror)
{
    load();
    MPI_Request handle = NULL;
    struct bj_call call = {.form = form, .request = request != NULL ? &handle : NULL};
    if (bj_offload_is_active()) {
        call.comm = bj_mpi.Comm_f2c(*comm);
        int members = form == BJ_FORM_W ? count_members(call.comm) : 0;
        call.send = convert(send, form, members);
        call.receive = convert(receive, form, members);
    }
    int status = MPI_SUCCESS;
    bool offloaded = bj_offload_try_alltoall(&call, &status);
    free((void *)call.send.types);
    free((void *)call.receive.types);
    if (offloaded) {
        if (request != NULL) {
            *request = bj_mpi.Request_c2f(handle);
        }
        report(status, ierror);
    }
    return offloaded;
}

static void start_after(MPI_Fint status, MPI_Fint *ierror)
{
    if (status == MPI_SUCCESS) {
        bj_lifecycle_start();
    }
    report(status, ierror);
}

static void init(MPI_Fint *ierror)
{
    load();
    MPI_Fint status = MPI_SUCCESS;
    host.init(&status);
    start_after(status, ierror);
}
EXPORT(init, INIT);

static void init_thread(MPI_Fint *required, MPI_Fint *provided, MPI_Fint *ierror)
{
    load();
    MPI_Fint status = MPI_SUCCESS;
    host.init_thread(required, provided, &status);
    start_after(status, ierror);
}
EXPORT(init_thread, INIT_THREAD);

static void comm_free(MPI_Fint *comm, MPI_Fint *ierror)
{
    load();
    MPI_Fint status = MPI_SUCCESS;
    if (bj_offload_is_active() && bj_offload_try_comm_free(bj_mpi.Comm_f2c(*comm))) {
        *comm = bj_mpi.Comm_c2f(bj_mpi.comm_null);
    } else {
        host.comm_free(comm, &status);
    }
    report(status, ierror);
}
EXPORT(comm_free, COMM_FREE);

static void alltoall(void *sendbuf, MPI_Fint *sendcount, MPI_Fint *sendtype, void *recvbuf, MPI_Fint *recvcount,
                     MPI_Fint *recvtype, MPI_Fint *comm, MPI_Fint *ierror)
{
    struct side send = {sendbuf, sendcount, NULL, sendtype};
    struct side receive = {recvbuf, recvcount, NULL, recvtype};
    if (!offloads(BJ_FORM_EVEN, send, receive, comm, NULL, ierror)) {
        host.alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm, ierror);
    }
}
EXPORT(alltoall, ALLTOALL);

static void ialltoall(void *sendbuf, MPI_Fint *sendcount, MPI_Fint *sendtype, void *recvbuf, MPI_Fint *recvcount,
                      MPI_Fint *recvtype, MPI_Fint *comm, MPI_Fint *request, MPI_Fint *ierror)
{
    struct side send = {sendbuf, sendcount, NULL, sendtype};
    struct side receive = {recvbuf, recvcount, NULL, recvtype};
    if (!offloads(BJ_FORM_EVEN, send, receive, comm, request, ierror)) {
        host.ialltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm, request, ierror);
    }
}
EXPORT(ialltoall, IALLTOALL);

static void alltoallv(void *sendbuf, MPI_Fint *sendcounts, MPI_Fint *sdispls, MPI_Fint *sendtype, void *recvbuf,
                      MPI_Fint *recvcounts, MPI_Fint *rdispls, MPI_Fint *recvtype, MPI_Fint *comm, MPI_Fint *ierror)
{
    struct side send = {sendbuf, sendcounts, sdispls, sendtype};
    struct side receive = {recvbuf, recvcounts, rdispls, recvtype};
    if (!offloads(BJ_FORM_V, send, receive, comm, NULL, ierror)) {
        host.alltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype, comm, ierror);
    }
}
EXPORT(alltoallv, ALLTOALLV);

static void ialltoallv(void *sendbuf, MPI_Fint *sendcounts, MPI_Fint *sdispls, MPI_Fint *sendtype, void *recvbuf,
                       MPI_Fint *recvcounts, MPI_Fint *rdispls, MPI_Fint *recvtype, MPI_Fint *comm, MPI_Fint *request,
                       MPI_Fint *ierror)
{
    struct side send = {sendbuf, sendcounts, sdispls, sendtype};
    struct side receive = {recvbuf, recvcounts, rdispls, recvtype};
    if (!offloads(BJ_FORM_V, send, receive, comm, request, ierror)) {
        host.ialltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype, comm, request,
                        ierror);
    }
}
EXPORT(ialltoallv, IALLTOALLV);

static void alltoallw(void *sendbuf, MPI_Fint *sendcounts, MPI_Fint *sdispls, MPI_Fint *sendtypes, void *recvbuf,
                      MPI_Fint *recvcounts, MPI_Fint *rdispls, MPI_Fint *recvtypes, MPI_Fint *comm, MPI_Fint *ierror)
{
    struct side send = {sendbuf, sendcounts, sdispls, sendtypes};
    struct side receive = {recvbuf, recvcounts, rdispls, recvtypes};
    if (!offloads(BJ_FORM_W, send, receive, comm, NULL, ierror)) {
        host.alltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes, comm, ierror);
    }
}
EXPORT(alltoallw, ALLTOALLW);

static void ialltoallw(void *sendbuf, MPI_Fint *sendcounts, MPI_Fint *sdispls, MPI_Fint *sendtypes, void *recvbuf,
                       MPI_Fint *recvcounts, MPI_Fint *rdispls, MPI_Fint *recvtypes, MPI_Fint *comm, MPI_Fint *request,
                       MPI_Fint *ierror)
{
    struct side send = {sendbuf, sendcounts, sdispls, sendtypes};
    struct side receive = {recvbuf, recvcounts, rdispls, recvtypes};
    if (!offloads(BJ_FORM_W, send, receive, comm, request, ierror)) {
        host.ialltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes, comm, request,
                        ierror);
    }
}
EXPORT(ialltoallw, IALLTOALLW);
