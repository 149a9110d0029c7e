#include "hostmpi/hostmpi.h"

#include "base.h"
#include "hostmpi/symbols.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The running library may be any MPI, and MPICH's limit is the largest. */
#define VERSION_BYTES 8192

struct bj_mpi bj_mpi;

static const char *missing;

static void *need(const char *name)
{
    void *symbol = bj_symbol_find(bj_mpi.scope, name);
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
    bj_mpi.progress = need("opal_progress");
    bj_mpi.progress_register = need("opal_progress_register");
    bj_mpi.progress_unregister = need("opal_progress_unregister");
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

static void load(void)
{
    bj_mpi.scope = bj_symbol_scope("PMPI_Init");
    if (bj_mpi.scope == NULL) {
        bj_say("this program calls MPI, but has loaded no shared MPI library; link it with mpicc");
        exit(EXIT_FAILURE);
    }
    find_symbols();
    check_version();
}

void bj_mpi_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
}
