/* The ways to do an alltoall that are compared. */
#ifndef BJ_BENCH_CONTENDER_H
#define BJ_BENCH_CONTENDER_H

#include "buffers.h"

#include <stdbool.h>

#define BJ_MAX_CONTENDERS 3

/* One call at a time: each post is followed by its wait. */
struct bj_contender {
    const char *name;
    void (*post)(const struct bj_buffers *buffers);
    void (*wait)(void);
    bool uses_progress_thread;
};

/* Contenders that are measured against each other. The first is the baseline, and the last is Bluejay. */
struct bj_field {
    int count;
    struct bj_contender contenders[BJ_MAX_CONTENDERS];
};

extern const struct bj_field bj_nonblocking_field;
extern const struct bj_field bj_blocking_field;

/* Posts and waits. */
void bj_contender_exchange(const struct bj_contender *contender, const struct bj_buffers *buffers);

/* Collective. Lets the previous turn's effects die away, and gets the contender going with untimed calls. */
void bj_contender_begin_turn(const struct bj_contender *contender, const struct bj_buffers *buffers);
void bj_contender_end_turn(const struct bj_contender *contender);

#endif
