#include "offload/error_code.h"

#include "base.h"
#include "counters.h"

#include <stdio.h>
#include <string.h>

/* MPI cannot take a code back, so a class has only so many, and a new cause takes over the oldest. */
#define CODES_PER_CLASS 32

struct code {
    int value;
    char string[MPI_MAX_ERROR_STRING];
};

static struct error_class {
    unsigned causes_seen;
    struct code codes[CODES_PER_CLASS];
} classes[BJ_FAULT_KINDS];

static const int class_of[BJ_FAULT_KINDS] = {
    [BJ_FAULT_BAD_REQUEST] = MPI_ERR_ARG,
    [BJ_FAULT_SIZES_DISAGREE] = MPI_ERR_TRUNCATE,
    [BJ_FAULT_NO_MEMORY] = MPI_ERR_NO_MEM,
    [BJ_FAULT_PEER_LOST] = MPI_ERR_OTHER,
};

static void log_failure(enum bluejay_collective collective, const struct bj_fault *fault)
{
    static const char *const names[BJ_COLLECTIVE_KINDS] = {
        [BLUEJAY_ALLTOALL] = "an alltoall",
        [BLUEJAY_BROADCAST] = "a broadcast",
        [BLUEJAY_ALLGATHER] = "an allgather",
    };
    bj_log("%s failed: %s", names[collective], fault->cause);
}

int bj_error_code(enum bluejay_collective collective, const struct bj_fault *fault)
{
    char string[MPI_MAX_ERROR_STRING];
    snprintf(string, sizeof string, "bluejay: %.*s", (int)(sizeof string - sizeof "bluejay: " - 1), fault->cause);
    struct error_class *class = &classes[fault->kind];
    for (int i = 0; i < CODES_PER_CLASS; i++) {
        if (strcmp(class->codes[i].string, string) == 0) {
            return class->codes[i].value;
        }
    }
    struct code *code = &class->codes[class->causes_seen++ % CODES_PER_CLASS];
    if (!BJ_HOSTMPI_KEEPS_CAUSES) {
        log_failure(collective, fault);
        memcpy(code->string, string, sizeof string);
        return code->value = class_of[fault->kind];
    }
    if (code->value == MPI_SUCCESS && bj_mpi.Add_error_code(class_of[fault->kind], &code->value) != MPI_SUCCESS) {
        return class_of[fault->kind];
    }
    bj_mpi.Add_error_string(code->value, string);
    memcpy(code->string, string, sizeof string);
    return code->value;
}

void bj_error_log_if_fatal(MPI_Comm comm, enum bluejay_collective collective, const struct bj_fault *fault)
{
    MPI_Errhandler handler = BJ_NO_HANDLE;
    bj_mpi.Comm_get_errhandler(comm, &handler);
    if (BJ_HOSTMPI_KEEPS_CAUSES && handler == bj_mpi.errors_are_fatal) {
        log_failure(collective, fault);
    }
    bj_mpi.Errhandler_free(&handler);
}
