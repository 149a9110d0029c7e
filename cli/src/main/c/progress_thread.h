/* A thread that posts and drives one call at a time, on cores of its own: what a user with a spare core would
 * write. */
#ifndef BJ_BENCH_PROGRESS_THREAD_H
#define BJ_BENCH_PROGRESS_THREAD_H

#include "buffers.h"

/* `cores` is a list such as 2,3, or "any". The thread starts asleep. */
void bj_progress_thread_start(const char *cores);
void bj_progress_thread_stop(void);

/* It spins between these two, and otherwise leaves its cores to the servers. */
void bj_progress_thread_wake(void);
void bj_progress_thread_rest(void);

/* Between these two the buffers are the thread's, and so is MPI. */
void bj_progress_thread_hand_over(const struct bj_buffers *buffers);
void bj_progress_thread_await(void);

#endif
