/* The ways in which programs call alltoall in a loop. */
#ifndef BJ_BENCH_HABIT_H
#define BJ_BENCH_HABIT_H

#include "post.h"

#include <mpi.h>

struct bj_habit {
    const char *name; /* as in the launcher's Habit.java */
    enum {
        BJ_IALLTOALL,
        BJ_IALLTOALLV,
        BJ_ALLTOALL
    } function;
    enum {
        BJ_NO_FILLER,
        BJ_WORK,
        BJ_DELAY
    } filler; /* work between post and wait, or the last rank's before it posts */
};

struct bj_loop {
    const struct bj_habit *habit;
    MPI_Comm comm;
    struct bj_buffers buffers;
    int *counts;
    int *displacements;
    int64_t amount; /* of the filler: steps, or nanoseconds. With 0 there is none */
};

/* Returns NULL if there is none. */
const struct bj_habit *bj_habit_named(const char *name);

/* All three are collective. A loop has a communicator of its own, of which `auto` has learned nothing. */
struct bj_loop bj_loop_open(const struct bj_habit *habit, int block_bytes);
void bj_loop_close(struct bj_loop *loop);

/* Makes that many calls, and returns their time. It checks the end of each call's blocks, and all of the last's. */
int64_t bj_loop_time(struct bj_loop *loop, enum bj_side side, int64_t calls);

#endif
