/* Times a call from its post to the end of its wait, whichever way it goes, for learners or for the profile. */
#ifndef BJ_STOPWATCH_H
#define BJ_STOPWATCH_H

#include "offload/chooser.h"
#include "offload/handles.h"
#include "offload/profile.h"

#include <stdatomic.h>

struct bj_stopwatch;

/* Either starts one, just before the post. `tutors` may be NULL. */
struct bj_stopwatch *bj_stopwatch_start(struct bj_chooser *chooser, const struct bj_tutors *tutors, uint64_t size);
struct bj_stopwatch *bj_stopwatch_start_for_profile(struct bj_profile_row *row);

/* As the program's call returns. Unless it has left a request, that ends the stopwatch. */
void bj_stopwatch_on_return(struct bj_stopwatch *stopwatch, int status, const MPI_Request *request);

/* How many requests have one. */
extern atomic_int bj_stopwatches_running;

/* One wait or test call of the program. */
struct bj_timed_wait {
    struct bj_handles requests;
    struct bj_stopwatch *first;
    int count;
    int64_t begun_ns;
};

/* Which of its requests the call says have ended. A persistent one does not show that by becoming null. */
struct bj_endings {
    bool all;
    int count;
    const int *indices; /* as the call's language counts */
};

/* Around that call. The caller fills in the first field and zeroes the rest. */
void bj_stopwatch_enter_wait(struct bj_timed_wait *wait);
void bj_stopwatch_leave_wait(const struct bj_timed_wait *wait, struct bj_endings endings);

#endif
