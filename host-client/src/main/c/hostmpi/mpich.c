/* hostmpi.h for MPICH and the MPIs that share its ABI, such as MVAPICH and Intel MPI. */
#include "hostmpi/hostmpi.h"

#ifdef MPICH_NAME

#include "hostmpi/standard.h"
#include "symbols.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Long enough for ranks that share a core to leave a collective. */
#define FINALIZE_PAUSE_US 100000

static __typeof__(PMPIX_Grequest_start) *start_polled_request;
static __typeof__(PMPI_Request_get_status) *get_status;
static int (*_Atomic our_poll)(void);
static MPI_Request endless; /* open for as long as we poll */
static const void *in_place, *bottom, *no_statuses, *no_f08_statuses;
static pthread_once_t sentinels_once = PTHREAD_ONCE_INIT;

/* Handles are the same integers in both languages. */
static int same(int handle)
{
    return handle;
}

const char *bj_hostmpi_load(void)
{
    bj_mpi.Comm_f2c = bj_mpi.Comm_c2f = bj_mpi.Type_f2c = bj_mpi.Request_f2c = bj_mpi.Request_c2f = same;
    bj_mpi.request_null = MPI_REQUEST_NULL;
    bj_mpi.comm_world = MPI_COMM_WORLD;
    bj_mpi.comm_self = MPI_COMM_SELF;
    bj_mpi.comm_null = MPI_COMM_NULL;
    bj_mpi.byte = MPI_BYTE;
    bj_mpi.integer = MPI_INT;
    bj_mpi.datatype_null = MPI_DATATYPE_NULL;
    bj_mpi.min = MPI_MIN;
    bj_mpi.errors_return = MPI_ERRORS_RETURN;
    bj_mpi.errors_are_fatal = MPI_ERRORS_ARE_FATAL;
    bj_mpi.comm_null_copy = MPI_COMM_NULL_COPY_FN;
    bj_mpi.type_null_copy = MPI_TYPE_NULL_COPY_FN;
    bj_mpi.type_null_delete = MPI_TYPE_NULL_DELETE_FN;
    start_polled_request = bj_standard_need("PMPIX_Grequest_start");
    get_status = bj_standard_need("PMPI_Request_get_status");
    return bj_standard_load();
}

static const void *read_pointer(const char *name)
{
    void *const *variable = bj_symbol_find(name);
    return variable != NULL ? *variable : NULL;
}

/* The Fortran library notes where its constants lie only when it is first called, which may not have happened. */
static void find_sentinels(void)
{
    void (*note_constants)(void) = bj_symbol_find("mpirinitf_");
    if (note_constants != NULL) {
        note_constants();
    }
    in_place = read_pointer("MPIR_F_MPI_IN_PLACE");
    bottom = read_pointer("MPIR_F_MPI_BOTTOM");
    no_statuses = read_pointer("MPI_F_STATUSES_IGNORE");
    no_f08_statuses = read_pointer("MPI_F08_STATUSES_IGNORE");
}

const void *bj_hostmpi_buffer_f2c(const void *buffer)
{
    pthread_once(&sentinels_once, find_sentinels);
    if (buffer == bottom) {
        return MPI_BOTTOM;
    }
    return buffer == in_place ? MPI_IN_PLACE : buffer;
}

MPI_Status *bj_hostmpi_statuses_f2c(void *statuses)
{
    pthread_once(&sentinels_once, find_sentinels);
    return statuses == no_statuses || statuses == no_f08_statuses ? MPI_STATUSES_IGNORE : statuses;
}

static int report_success(void *state, MPI_Status *status)
{
    (void)state, (void)status;
    return MPI_SUCCESS;
}

void bj_hostmpi_start_polling(int (*poll)(void))
{
    bj_mpi.Grequest_start(report_success, bj_standard_free_state, bj_standard_refuse_to_cancel, NULL, &endless);
    our_poll = poll;
}

void bj_hostmpi_stop_polling(void)
{
    our_poll = NULL;
    bj_mpi.Grequest_complete(endless);
    bj_mpi.Test(&endless, &(int){0}, MPI_STATUS_IGNORE);
}

void bj_hostmpi_poll_closely(bool closely)
{
    (void)closely;
}

static bool is_old_on_ucx_over_tcp(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    __typeof__(PMPI_Get_library_version) *get_version = bj_symbol_find("PMPI_Get_library_version");
    get_version(version, &(int){0});
    const char *transports = getenv("UCX_TLS");
    return strstr(version, "ch4:ucx") != NULL && strverscmp(version + strcspn(version, "0123456789"), "4.2") < 0 &&
           transports != NULL && transports[0] != '^' && strstr(transports, "tcp") != NULL;
}

/*
 * Before 4.2, MPICH on UCX over TCP hangs in MPI_Finalize if a rank answers a peer's goodbye from inside an earlier
 * call: that peer then stops listening before the rank has said its own. So all leave their last call first.
 */
void bj_hostmpi_prepare_finalize(void)
{
    int is_safe = !is_old_on_ucx_over_tcp();
    bj_mpi.Allreduce(MPI_IN_PLACE, &is_safe, 1, bj_mpi.integer, bj_mpi.min, bj_mpi.comm_world);
    if (!is_safe) {
        usleep(FINALIZE_PAUSE_US);
    }
}

/* Asking after an open request advances all traffic. In MPICH 5 a probe on a communicator of one does not. */
void bj_hostmpi_progress(void)
{
    int (*poll)(void) = our_poll;
    if (poll != NULL) {
        get_status(endless, &(int){0}, MPI_STATUS_IGNORE);
        poll();
    }
}

/* These two serve the waits and tests that pass our wrappers by, such as PMPI_Wait. MPI calls them until the end. */

static int on_poll(void *state, MPI_Status *status)
{
    (void)state, (void)status;
    int (*poll)(void) = our_poll;
    if (poll != NULL) {
        poll();
    }
    return MPI_SUCCESS;
}

static int on_wait(int count, void **states, double timeout, MPI_Status *status)
{
    (void)count, (void)states, (void)timeout, (void)status;
    bj_hostmpi_progress();
    return MPI_SUCCESS;
}

MPI_Request bj_hostmpi_start_request(MPI_Grequest_query_function *query, void *state)
{
    MPI_Request request = BJ_NO_HANDLE;
    start_polled_request(query, bj_standard_free_state, bj_standard_refuse_to_cancel, on_poll, on_wait, state,
                         &request);
    return request;
}

void bj_hostmpi_complete_request(MPI_Request request)
{
    bj_mpi.Grequest_complete(request);
}

#endif
