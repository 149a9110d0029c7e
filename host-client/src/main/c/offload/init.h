/* Starts the library when MPI starts, with all ranks agreeing on how, and stops it inside MPI_Finalize. */
#ifndef BJ_LIFECYCLE_H
#define BJ_LIFECYCLE_H

#include "offload/policy.h"

/* Call it when MPI_Init has succeeded. Collective. If the settings cannot be met, it ends the process and says why. */
void bj_lifecycle_start(void);

/* BJ_OFFLOADED while calls can be, and otherwise why not. */
enum bj_outcome bj_lifecycle_prospect(void);

const struct bj_policy *bj_lifecycle_policy(void);

#endif
