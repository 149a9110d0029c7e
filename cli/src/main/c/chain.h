/*
 * Open MPI's pipelined broadcast, which its MPI_Ibcast never takes by default. It reads the choice at each call, so
 * both can be measured in one run.
 */
#ifndef BJ_BENCH_CHAIN_H
#define BJ_BENCH_CHAIN_H

#include <stdbool.h>

bool bj_chain_is_available(void);

/* Has later broadcasts take the chain, or else what they took at first. All ranks must choose alike. */
void bj_chain_choose(bool chain);

#endif
