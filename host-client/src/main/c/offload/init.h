/* Starts the library inside MPI_Init, with all ranks agreeing on how, and stops it inside MPI_Finalize. */
#ifndef BJ_INIT_H
#define BJ_INIT_H

/* Collective, and once only. Ends the process if the settings cannot be met. */
void bj_init_after_mpi(void);

#endif
