#ifndef BJ_ERROR_CODE_H
#define BJ_ERROR_CODE_H

#include "bluejay.h"
#include "fault.h"
#include "hostmpi/hostmpi.h"

/*
 * Returns an MPI error code whose class fits the fault and whose string is its cause. Where MPI keeps no such string,
 * it prints each new cause. One thread at a time.
 */
int bj_error_code(enum bluejay_collective collective, const struct bj_fault *fault);

/* Prints the cause if the communicator's handler ends the program. Open MPI 4.1 sometimes loses its own message. */
void bj_error_log_if_fatal(MPI_Comm comm, enum bluejay_collective collective, const struct bj_fault *fault);

#endif
