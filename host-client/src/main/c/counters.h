/* The counters of bluejay.h, and the file from which the launcher makes its summary. Any thread may count. */
#ifndef BJ_COUNTERS_H
#define BJ_COUNTERS_H

#include "bluejay.h"

#include <stdbool.h>

#define BJ_COLLECTIVE_KINDS (BLUEJAY_ALLGATHER + 1)

/* What became of a call. All but the first three are reasons for leaving it to the host's MPI. */
enum bj_decision {
    BJ_OFFLOADED,
    BJ_FAILED,
    BJ_REDONE,
    BJ_AFTER_LOSS,
    BJ_LEARNING,
    BJ_WAITS_AT_ONCE,
    BJ_NOTHING_TO_HIDE,
    BJ_SLOWER,
    BJ_UNSEEN_MAKING,
    BJ_PROFILING,
    BJ_BELOW_THRESHOLD,
    BJ_SMALL_BROADCAST,
    BJ_INSIDE_MPI,
    BJ_BEHIND_TOOL,
    BJ_OLDER_SERVERS,
    BJ_WITHIN_ONE_NODE,
    BJ_BLOCKING,
    BJ_INTERCOMMUNICATOR,
    BJ_BEYOND_WORLD,
    BJ_NULL_COMMUNICATOR,
    BJ_TURNED_OFF,
    BJ_NO_SERVERS,
    BJ_OTHER_MPI,
    BJ_NOT_STARTED,
    BJ_DECISIONS
};

/* Counts the call that this thread is making. */
void bj_counters_add_call(enum bluejay_collective collective, enum bj_decision decision);

/* Moves one call from offloaded to failed. */
void bj_counters_add_failure(enum bluejay_collective collective);

/* Moves one call from offloaded to redone. One thread at a time. */
void bj_counters_add_redo(enum bluejay_collective collective, const char *cause);

/* Notes why this rank has stopped using its server. The first cause is kept. Needs the library's lock. */
void bj_counters_set_lost(const char *cause);

/* Counts a call that has succeeded: by the direct route, or by the staged one for this reason. One thread at a time. */
void bj_counters_add_direct(enum bluejay_collective collective);
void bj_counters_add_staged(enum bluejay_collective collective, const char *reason);

/* Notes why none of the program's memory stays registered between calls. */
void bj_counters_set_uncached(const char *cause);

void bj_counters_add_registration(size_t bytes);
void bj_counters_remove_registration(size_t bytes);

/* Has the file `rank-N` written in `folder`, if that is not NULL, by bj_counters_write or else at exit. */
void bj_counters_set_folder(const char *folder, int rank);

/* Whether a launcher will read that file, and tell the user what is in it. */
bool bj_counters_have_reader(void);

void bj_counters_write(void);

#endif
