/*
 * rdma-core, loaded when a session needs it. Were libbluejay linked against it, a preload would put the system's
 * libibverbs ahead of one that the program's MPI brings along, and conda-forge's Open MPI would fail to load.
 */
#ifndef BJ_VERBS_H
#define BJ_VERBS_H

#include "transport.h"

#include <stdbool.h>

/* Must succeed before the transport calls rdma-core. Uses the program's own copy, if it has loaded one. */
bool bj_verbs_load(struct bj_error *error);

#endif
