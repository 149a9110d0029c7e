/* Random calls, with random types, counts and displacements. One seed decides them all. */
#ifndef CHANCE_H
#define CHANCE_H

#include "exchange.h"

void chance_seed(uint64_t seed);

/* All ranks draw alike from the first, and each as it likes from the second. */
int roll_shared(int sides);
int roll_own(int sides);

/* Gives the numbers below `count`, in an order of this rank's own. */
void shuffle(int *values, int count);

/* Draws the size of a block, in units of so many bytes, with roll_shared. */
typedef int unit_count(size_t unit_bytes);

/* All ranks of the world must call it, each with a communicator that it is in. */
struct exchange random_exchange(MPI_Comm comm, enum call call, unit_count *draw_units);

#endif
