/* Errors, the clock and descriptors, for the common code and the providers alike. */
#ifndef BJ_SUPPORT_H
#define BJ_SUPPORT_H

#include "transport.h"

#include <time.h>

#define BJ_NS_PER_MS INT64_C(1000000)
#define BJ_NS_PER_SECOND (1000 * BJ_NS_PER_MS)

/* Fills `error` and returns -code. */
int bj_fail(struct bj_error *error, int code, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Replaces whatever is not printable in a string that a peer has written, and returns the string. */
char *bj_make_printable(char *text);

int64_t bj_now_ns(void);
struct timespec bj_to_timespec(int64_t ns);

int bj_random_word(uint64_t *value, struct bj_error *error);

/* Maps zeroed buffers for a lane to pin. The caller unmaps them. Returns NULL on failure. */
void *bj_map_lane_buffers(size_t bytes, struct bj_error *error);

/* Adds `fd` to an epoll set, whose events then carry `source`. Returns false on failure, with errno set. */
bool bj_epoll_add(int epoll_fd, int fd, uint32_t events, void *source);

/* Opens an eventfd that never blocks, in an epoll set. Returns -1 on failure, with errno set. */
int bj_open_eventfd(int epoll_fd, void *source);

/* Fails if a new descriptor shows that half of the process's are in use. Read-only lanes leave the program the rest. */
int bj_check_spare_descriptors(int newest_fd, struct bj_error *error);

/* Does nothing if `fd` is negative. */
void bj_close_fd(int fd);

#endif
