/* The counters of bluejay.h, and the file from which the launcher makes its summary. Any thread may count. */
#ifndef BJ_TALLY_H
#define BJ_TALLY_H

#include "offload/policy.h"

#include <stddef.h>

/* Counts the call that this thread is making. */
void bj_tally_call(enum bj_outcome outcome);

/* Moves one call from offloaded to failed. */
void bj_tally_failure(void);

void bj_tally_registered(size_t bytes);
void bj_tally_deregistered(size_t bytes);

/* Has the file `rank-N` written in `folder`, if that is not NULL, by bj_tally_write or else at exit. */
void bj_tally_start(const char *folder, int rank);

void bj_tally_write(void);

#endif
