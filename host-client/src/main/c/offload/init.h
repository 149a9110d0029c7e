/* Starts the library inside MPI_Init, with all ranks agreeing on how, and stops it inside MPI_Finalize. */
#ifndef BJ_INIT_H
#define BJ_INIT_H

/* Takes the status of MPI's own MPI_Init, and returns it. Collective. Ends the process if the settings cannot be met.
 */
int bj_init_after_mpi(int status);

#endif
