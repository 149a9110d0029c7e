/* A thread that drives one request at a time, on cores of its own: what a user with a spare core would write. */
#ifndef BJ_BENCH_PROGRESS_THREAD_H
#define BJ_BENCH_PROGRESS_THREAD_H

#include <mpi.h>

/* `cores` is a list such as 2,3. The thread starts asleep. */
void bj_progress_thread_start(const char *cores);
void bj_progress_thread_stop(void);

/* It spins between these two, and otherwise leaves its cores to the servers. */
void bj_progress_thread_wake(void);
void bj_progress_thread_rest(void);

/* Between these two the request is the thread's, and so is MPI. */
void bj_progress_thread_hand_over(MPI_Request *request);
void bj_progress_thread_await(void);

#endif
