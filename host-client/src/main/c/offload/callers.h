/* Tells the program's calls from those that MPI makes of itself, as Open MPI's ROMIO does. */
#ifndef BJ_CALLERS_H
#define BJ_CALLERS_H

#include <stdbool.h>

/* Whether a return address lies in the MPI library or in one of its components. Its language bindings do not count. */
bool bj_caller_is_mpi(const void *caller);

#endif
