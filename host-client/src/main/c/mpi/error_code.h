#ifndef BJ_ERROR_CODE_H
#define BJ_ERROR_CODE_H

#include "fault.h"

/* Returns an MPI error code whose class fits the fault and whose string is its cause. One thread at a time. */
int bj_error_code(const struct bj_fault *fault);

#endif
