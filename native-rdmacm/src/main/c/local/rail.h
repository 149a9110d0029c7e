/* All that local holds for a transport, which has only one rail on it. */
#ifndef BJ_LOCAL_RAIL_H
#define BJ_LOCAL_RAIL_H

#include "region_table.h"

struct local_rail {
    struct bj_rail base;
    unsigned fork_depth; /* of the process that opened it */
    int listener_fd;     /* -1 until the rail listens; its epoll events carry a NULL pointer */
    bool backlog;        /* connections may be waiting to be accepted */
    struct bj_region_table regions;
};

#endif
