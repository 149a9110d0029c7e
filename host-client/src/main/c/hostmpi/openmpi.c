/* hostmpi.h for Open MPI 4 and 5. */
#include "base.h"
#include "hostmpi/hostmpi.h"
#include "hostmpi/symbols.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The running library may be any MPI, and MPICH's limit is the largest. */
#define VERSION_BYTES 8192

/* A Fortran common block whose address stands for a constant. RTLD_LOCAL may give a library a copy of its own. */
struct sentinel {
    const void *global;
    const void *local;
};

struct bj_mpi bj_mpi;

/* Open MPI's internal layer, and what we have hooked into it. */
static struct {
    void (*progress)(void);
    int (*progress_register)(int (*callback)(void));
    int (*progress_unregister)(int (*callback)(void));
    int (*poll)(void);
} opal;

static void *scope;
static const char *missing;
static struct sentinel in_place, bottom;

static void *need(const char *name)
{
    void *symbol = bj_symbol_find(scope, name);
    if (symbol == NULL) {
        missing = name;
    }
    return symbol;
}

static void find_symbols(void)
{
#define BJ_FIND(name) bj_mpi.name = need("PMPI_" #name);
    BJ_MPI_FUNCTIONS(BJ_FIND)
#undef BJ_FIND
    bj_mpi.comm_world = need("ompi_mpi_comm_world");
    bj_mpi.comm_self = need("ompi_mpi_comm_self");
    bj_mpi.comm_null = need("ompi_mpi_comm_null");
    bj_mpi.byte = need("ompi_mpi_byte");
    bj_mpi.integer = need("ompi_mpi_int");
    bj_mpi.datatype_null = need("ompi_mpi_datatype_null");
    bj_mpi.min = need("ompi_mpi_op_min");
    bj_mpi.errors_return = need("ompi_mpi_errors_return");
    bj_mpi.errors_are_fatal = need("ompi_mpi_errors_are_fatal");
    bj_mpi.comm_null_copy = need("OMPI_C_MPI_COMM_NULL_COPY_FN");
    bj_mpi.type_null_copy = need("OMPI_C_MPI_TYPE_NULL_COPY_FN");
    bj_mpi.type_null_delete = need("OMPI_C_MPI_TYPE_NULL_DELETE_FN");
    opal.progress = need("opal_progress");
    opal.progress_register = need("opal_progress_register");
    opal.progress_unregister = need("opal_progress_unregister");
}

static void check_version(void)
{
    char running[VERSION_BYTES] = "an unknown MPI";
    int length = 0;
    if (bj_mpi.Get_library_version != NULL) {
        bj_mpi.Get_library_version(running, &length);
    }
    running[strcspn(running, ",\n")] = '\0';
    char expected[32];
    snprintf(expected, sizeof expected, "Open MPI v%d.", OMPI_MAJOR_VERSION);
    if (strncmp(running, expected, strlen(expected)) != 0) {
        snprintf(bj_mpi.mismatch.text, sizeof bj_mpi.mismatch.text,
                 "libbluejay was built for Open MPI %d, but this program runs on %.100s; "
                 "build it again with MPICC set to the program's mpicc",
                 OMPI_MAJOR_VERSION, running);
    } else if (missing != NULL) {
        snprintf(bj_mpi.mismatch.text, sizeof bj_mpi.mismatch.text, "libbluejay needs %s, which %.100s does not export",
                 missing, running);
    } else {
        bj_mpi.usable = true;
    }
}

/* It will load an MPI inside its MPI_Init. Whichever that is, the program's handles are the shim's own. */
static void stand_aside_for_shim(void)
{
    scope = bj_symbol_scope("MPI_Finalize");
    if (scope == NULL) {
        bj_log("this program calls MPI, but has loaded no shared MPI library; link it with mpicc");
        exit(EXIT_FAILURE);
    }
    bj_mpi.Finalize = dlsym(scope, "MPI_Finalize");
    snprintf(bj_mpi.mismatch.text, sizeof bj_mpi.mismatch.text,
             "this program reaches MPI through a library that loads it later; link the program with MPI itself");
}

static void load(void)
{
    scope = bj_symbol_scope("PMPI_Init");
    if (scope != NULL) {
        find_symbols();
        check_version();
    } else {
        stand_aside_for_shim();
    }
}

void bj_hostmpi_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
}

/* What the program has loaded with RTLD_LOCAL does not follow us, and is found in `library`. */
static void *find_next(void *library, const char *name, const char *profiling_name)
{
    void *next = bj_symbol_next(name);
    if (next == NULL && dlsym(library, "bluejay_counter") == NULL) {
        next = dlsym(library, name);
    }
    return next != NULL ? next : bj_symbol_find(library, profiling_name);
}

void *bj_hostmpi_c_function(const char *name)
{
    char symbol[BJ_TEXT_BYTES];
    snprintf(symbol, sizeof symbol, "PMPI_%s", name);
    return find_next(scope, symbol + 1, symbol);
}

static struct sentinel find_sentinel(void *fortran, const char *name)
{
    return (struct sentinel){.global = bj_symbol_find(fortran, name), .local = dlsym(fortran, name)};
}

void *bj_hostmpi_fortran_function(const char *symbol, const char *name)
{
    static void *fortran;
    if (fortran == NULL) {
        fortran = bj_symbol_scope(bj_mpi.usable ? "pmpi_init_" : "mpi_finalize_");
        if (fortran == NULL) {
            bj_log("this program calls MPI from Fortran, but has loaded no Fortran MPI library; link it with mpifort");
            exit(EXIT_FAILURE);
        }
        in_place = find_sentinel(fortran, "mpi_fortran_in_place_");
        bottom = find_sentinel(fortran, "mpi_fortran_bottom_");
    }
    char profiling_symbol[BJ_TEXT_BYTES];
    snprintf(profiling_symbol, sizeof profiling_symbol, "pmpi_%s_", name);
    return find_next(fortran, symbol, profiling_symbol);
}

static bool is_sentinel(const void *buffer, struct sentinel sentinel)
{
    return buffer != NULL && (buffer == sentinel.global || buffer == sentinel.local);
}

const void *bj_hostmpi_buffer_f2c(const void *buffer)
{
    if (is_sentinel(buffer, in_place)) {
        return MPI_IN_PLACE;
    }
    return is_sentinel(buffer, bottom) ? MPI_BOTTOM : buffer;
}

bool bj_hostmpi_spans_machines(void)
{
    const char *ranks = getenv("OMPI_COMM_WORLD_SIZE");
    const char *local_ranks = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    return ranks != NULL && local_ranks != NULL && strcmp(ranks, local_ranks) != 0;
}

int bj_hostmpi_rank_from_launcher(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", NULL};
    for (const char *const *name = names; *name != NULL; name++) {
        const char *value = getenv(*name);
        if (value != NULL) {
            return (int)strtol(value, NULL, 10);
        }
    }
    return 0;
}

void bj_hostmpi_start_polling(int (*poll)(void))
{
    opal.poll = poll;
    opal.progress_register(poll);
}

void bj_hostmpi_stop_polling(void)
{
    opal.progress_unregister(opal.poll);
}

void bj_hostmpi_progress(void)
{
    opal.progress();
}

static int free_state(void *state)
{
    free(state);
    return MPI_SUCCESS;
}

static int refuse_to_cancel(void *state, int complete)
{
    (void)state, (void)complete;
    return MPI_ERR_REQUEST;
}

MPI_Request bj_hostmpi_start_request(MPI_Grequest_query_function *query, void *state)
{
    MPI_Request request = BJ_NO_HANDLE;
    bj_mpi.Grequest_start(query, free_state, refuse_to_cancel, state, &request);
    return request;
}

void bj_hostmpi_complete_request(MPI_Request request)
{
    bj_mpi.Grequest_complete(request);
}
