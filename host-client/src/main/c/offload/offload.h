/* What the language bindings call. When one of these returns false, the binding passes its call on to the host's MPI.
 */
#ifndef BJ_OFFLOAD_H
#define BJ_OFFLOAD_H

#include "offload/call.h"

/* Whether calls may be offloaded now. If not, handles may be those of another MPI, and must not be looked at. */
bool bj_offload_is_active(void);

/* Counts the call and, if it is one for the servers, makes it and sets `status` to what it returns. */
bool bj_offload_try_alltoall(const struct bj_call *call, int *status);

/* Only while active. Returns true if the library will free the communicator itself, later. */
bool bj_offload_try_comm_free(MPI_Comm comm);

#endif
