/* What ofi holds for one device, which libfabric calls a domain, and the memory that is pinned for it. */
#ifndef BJ_OFI_RAIL_H
#define BJ_OFI_RAIL_H

#include "discovery.h"
#include "provider.h"

#include <pthread.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_errno.h>
#include <stdatomic.h>

#define LISTENERS 16

LIST_HEAD(ofi_lanes, ofi_lane);

/* The thread that serves the lanes which this end connected. */
struct ofi_progress {
    bool running;
    atomic_bool stopping;
    pthread_t thread;
    int epoll_fd;
    int wake_thread_fd;
    struct ofi_lanes lanes;
};

struct ofi_rail {
    struct bj_rail base;
    const char *provider;
    pid_t process;
    struct fi_info *info; /* NULL until the rail has a device */
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    /* A key opens its region to a whole domain. This one has only what may be read. NULL if we cannot choose keys. */
    struct fid_domain *read_only_domain;
    uint16_t key_serial;

    int listeners[LISTENERS];
    int listener_count;

    pthread_mutex_t lock;      /* guards the open lanes, and the thread's list of them */
    pthread_mutex_t turnstile; /* held while waiting for the lock, so that neither thread takes it twice in a row */
    int wake_caller_fd;
    struct ofi_progress progress;
};

struct ofi_registration {
    struct bj_registration base;
    struct fid_mr *handle;
    struct fid_mr *read_only_handle; /* the same key in the other domain, or NULL */
    bool remote;
};

/* Gives the rail the device that has `address`, or returns -EXDEV if it has another. The caller frees `info`. */
int bj_ofi_bind(struct ofi_rail *rail, const union bj_address *address, struct fi_info **info, struct bj_error *error);
void bj_ofi_unbind(struct ofi_rail *rail);

int bj_ofi_pin(struct ofi_rail *rail, struct fid_domain *domain, void *address, size_t bytes, uint64_t access,
               struct ofi_registration *region, struct bj_error *error);
void bj_ofi_unpin(struct ofi_registration *region);
/* What the provider calls `address` in the peer's region that has `key`. */
uint64_t bj_ofi_remote_address(const struct ofi_rail *rail, uint64_t address, uint64_t key);

void bj_ofi_lock(struct ofi_rail *rail);
void bj_ofi_unlock(struct ofi_rail *rail);
/* Wakes the rail's thread. */
void bj_ofi_wake_thread(struct ofi_rail *rail);

/* In a forked child, closing must do nothing: the sockets are the parent's too, and the thread is only the parent's. */
bool bj_ofi_is_inherited(const struct ofi_rail *rail);

#endif
