/* What is left to do in a program whose MPI we have no library for. The front looks these up by name. */
#ifndef BJ_ASIDE_H
#define BJ_ASIDE_H

#include "bluejay.h"

#include <stdbool.h>

/* After MPI_Init. Says why on rank 0, and returns false if the settings do not allow the program to go on. */
bool bj_aside_start(const char *cause);

void bj_aside_count_call(enum bluejay_collective collective);

#endif
