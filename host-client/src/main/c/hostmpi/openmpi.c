/* hostmpi.h for Open MPI. Versions 4 and 5 share all that is used here, so one build serves both. */
#include "hostmpi/hostmpi.h"

#ifdef OPEN_MPI

#include "hostmpi/standard.h"
#include "symbols.h"

#include <pthread.h>

/* A Fortran common block whose address stands for a constant. RTLD_LOCAL may give a library a copy of its own. */
struct sentinel {
    const void *first;
    const void *other;
};

/* Open MPI's internal layer, and what we have hooked into it. */
static struct {
    void (*progress)(void);
    int (*progress_register)(int (*callback)(void));
    int (*progress_register_lp)(int (*callback)(void)); /* for every eighth turn. Either undoes the other */
    int (*progress_unregister)(int (*callback)(void));
    int (*poll)(void);
} opal;

static struct sentinel in_place, bottom;

const char *bj_hostmpi_load(void)
{
    bj_mpi.Comm_f2c = bj_standard_need("PMPI_Comm_f2c");
    bj_mpi.Comm_c2f = bj_standard_need("PMPI_Comm_c2f");
    bj_mpi.Type_f2c = bj_standard_need("PMPI_Type_f2c");
    bj_mpi.request_null = bj_standard_need("ompi_request_null");
    bj_mpi.Request_f2c = bj_standard_need("PMPI_Request_f2c");
    bj_mpi.Request_c2f = bj_standard_need("PMPI_Request_c2f");
    bj_mpi.comm_world = bj_standard_need("ompi_mpi_comm_world");
    bj_mpi.comm_self = bj_standard_need("ompi_mpi_comm_self");
    bj_mpi.comm_null = bj_standard_need("ompi_mpi_comm_null");
    bj_mpi.byte = bj_standard_need("ompi_mpi_byte");
    bj_mpi.integer = bj_standard_need("ompi_mpi_int");
    bj_mpi.datatype_null = bj_standard_need("ompi_mpi_datatype_null");
    bj_mpi.min = bj_standard_need("ompi_mpi_op_min");
    bj_mpi.errors_return = bj_standard_need("ompi_mpi_errors_return");
    bj_mpi.errors_are_fatal = bj_standard_need("ompi_mpi_errors_are_fatal");
    bj_mpi.comm_null_copy = bj_standard_need("OMPI_C_MPI_COMM_NULL_COPY_FN");
    bj_mpi.type_null_copy = bj_standard_need("OMPI_C_MPI_TYPE_NULL_COPY_FN");
    bj_mpi.type_null_delete = bj_standard_need("OMPI_C_MPI_TYPE_NULL_DELETE_FN");
    opal.progress = bj_standard_need("opal_progress");
    opal.progress_register = bj_standard_need("opal_progress_register");
    opal.progress_register_lp = bj_standard_need("opal_progress_register_lp");
    opal.progress_unregister = bj_standard_need("opal_progress_unregister");
    return bj_standard_load();
}

static struct sentinel find_sentinel(const char *name)
{
    const void *first = bj_symbol_find(name);
    return (struct sentinel){first, bj_symbol_find_other(name, first)};
}

static void find_sentinels(void)
{
    in_place = find_sentinel("mpi_fortran_in_place_");
    bottom = find_sentinel("mpi_fortran_bottom_");
}

static bool is_sentinel(const void *buffer, struct sentinel sentinel)
{
    return buffer != NULL && (buffer == sentinel.first || buffer == sentinel.other);
}

const void *bj_hostmpi_buffer_f2c(const void *buffer)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_sentinels);
    if (is_sentinel(buffer, in_place)) {
        return MPI_IN_PLACE;
    }
    return is_sentinel(buffer, bottom) ? MPI_BOTTOM : buffer;
}

void bj_hostmpi_start_polling(int (*poll)(void))
{
    opal.poll = poll;
    opal.progress_register_lp(poll);
}

void bj_hostmpi_poll_closely(bool closely)
{
    (closely ? opal.progress_register : opal.progress_register_lp)(opal.poll);
}

void bj_hostmpi_stop_polling(void)
{
    opal.progress_unregister(opal.poll);
}

void bj_hostmpi_prepare_finalize(void)
{
}

void bj_hostmpi_progress(void)
{
    opal.progress();
}

MPI_Request bj_hostmpi_start_request(MPI_Grequest_query_function *query, void *state)
{
    MPI_Request request = BJ_NO_HANDLE;
    bj_mpi.Grequest_start(query, bj_standard_free_state, bj_standard_refuse_to_cancel, state, &request);
    return request;
}

void bj_hostmpi_complete_request(MPI_Request request)
{
    bj_mpi.Grequest_complete(request);
}

#endif
