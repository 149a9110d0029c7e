/* Starts the library inside MPI_Init, with all ranks agreeing on how, and stops it inside MPI_Finalize. */
#ifndef BJ_INIT_H
#define BJ_INIT_H

#include <stdbool.h>

/*
 * Collective, and once only. Ends the process if the settings cannot be met. It `sees_requests` unless another tool
 * hides a call that starts, ends or frees one.
 */
void bj_init_after_mpi(bool sees_requests);

#endif
