/* Persistent requests through libbluejay, on one set of buffers at a time. */
#ifndef BJ_BENCH_PERSISTENT_H
#define BJ_BENCH_PERSISTENT_H

#include "buffers.h"

enum bj_persistent_request {
    BJ_WHOLE_CALL,
    /* Subtracting the time of a large copy would leave only noise, so a start is also timed where there is none. */
    BJ_WITHOUT_OWN_BLOCK,
    BJ_PERSISTENT_REQUESTS
};

/* Both are collective. Each request is run once, since its first start registers and describes the buffers. */
void bj_persistent_open(const struct bj_buffers *buffers);
void bj_persistent_close(void);

void bj_persistent_start(enum bj_persistent_request which);
void bj_persistent_wait(enum bj_persistent_request which);

#endif
