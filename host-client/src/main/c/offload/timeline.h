/* How much of a rank's exposed time could be hidden behind its work. Pure arithmetic. */
#ifndef BJ_TIMELINE_H
#define BJ_TIMELINE_H

#include <stdint.h>

struct bj_timed_call {
    int64_t posted_ns;
    int64_t ended_ns;
    int64_t exposed_ns;
    void *owner;

    int64_t work_ns;     /* between its post and its end, outside all of these calls */
    int64_t hideable_ns; /* of its exposed time. No stretch of work hides two calls */
};

/* Fills in the last two fields of calls that are in order of their ends. Nothing before `since_ns` counts as work. */
void bj_timeline_settle(struct bj_timed_call *calls, int count, int64_t since_ns);

#endif
