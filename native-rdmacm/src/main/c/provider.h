/*
 * What a provider gives the common code, which keeps the lists of rails, handshakes, lanes and regions, retries, polls
 * and sleeps. A provider deals with one rail at a time: one device, and all that belongs to it.
 */
#ifndef BJ_PROVIDER_H
#define BJ_PROVIDER_H

#include "support.h"

#include <sys/queue.h>

/* Neither a NIC nor libfabric says which of these it was. */
#define BJ_ACCESS_ERROR "a wrong key, a range outside its region, or an access that the region does not allow"

/* The most transfers that a provider is offered in one post. */
#define BJ_POST_TRANSFERS 1024

/* What a listening transport takes: 4,096 lanes of its own hosts, and 8,192 read-only ones. */
#define BJ_ACCEPTED_LANES 12288
#define BJ_HANDSHAKES 1024

/* The buffers of a read-only lane. Its one message each way never earns a credit, which would take a write. */
#define BJ_READ_ONLY_MESSAGES 2

#define BJ_NAME_BYTES 64
#define BJ_LONGEST_WAIT_NS (100 * BJ_NS_PER_MS)

struct bj_quota {
    int used;
    int limit;
};

struct bj_transport {
    const struct bj_provider *provider;
    char name[BJ_NAME_BYTES];
    const char *variant; /* what follows the + in the name, or "" */
    int64_t peer_timeout_ns;
    struct bj_rail *rails[BJ_RAILS];
    int rail_count;
    bool in_use;       /* it has listened or connected */
    bool pins_nothing; /* a provider sets this as it opens, if its regions are only ranges of addresses */
    TAILQ_HEAD(, bj_lane) lanes;
    TAILQ_HEAD(, bj_lane) polled; /* those that do not rest */
    struct bj_quota accepted_lanes;
    struct bj_quota handshakes;
    LIST_HEAD(, bj_whole_region) regions;
    int64_t control_due_ns; /* when poll_control runs next */
};

/* A provider's rail, lane and registration each begin with the matching struct below. */

struct bj_rail {
    struct bj_transport *transport;
    int number;
    int epoll_fd;          /* bj_transport_wait sleeps on it; the provider adds its descriptors */
    uint64_t region_bytes; /* the most that one registration holds; the provider lowers it to its device's limit */
    TAILQ_HEAD(, bj_lane) handshakes; /* lanes that a peer has begun to open, oldest first */
};

struct bj_lane {
    struct bj_rail *rail;
    TAILQ_ENTRY(bj_lane) link; /* among the rail's handshakes, and then the transport's lanes */
    TAILQ_ENTRY(bj_lane) polled_link;
    int64_t handshake_deadline_ns;
    int open_posts;
    bool accepted; /* the peer opened it, so this end may post transfers */
    bool read_only;
    bool crosses_network;
    bool rests;        /* it is armed, and no poll looks at it until bj_lane_wake */
    bool active;       /* it has been used since the last poll_control, and so may not rest */
    bool reported;     /* the caller knows of it */
    bool lacks_credit; /* a send was declined and none has succeeded since */
    bool broken;       /* `cause` is set */
    bool lost;         /* BJ_EVENT_LOST has been given */
    struct bj_error cause;
};

struct bj_registration {
    uint64_t key;
};

/* What to connect to, how, and by when. */
struct bj_dial {
    const char *endpoint;
    int64_t deadline_ns;
    bool read_only;
};

struct bj_provider {
    const char *name;
    bool has_variants;         /* it is opened as NAME+VARIANT */
    size_t rail_bytes;         /* the common code allocates and zeroes this much, and fills in the base */
    size_t registration_bytes; /* likewise, for register_region to fill in */

    int (*open)(struct bj_rail *rail, struct bj_error *error);
    void (*close)(struct bj_rail *rail);
    /* These two choose the rail's device, or return -EXDEV if it has one and the endpoint needs another. */
    int (*listen)(struct bj_rail *rail, const char *endpoint, char bound[BJ_TEXT_BYTES], struct bj_error *error);
    /* One attempt. Returns -ECONNREFUSED or -ETIMEDOUT if another may succeed. The caller adopts the lane. */
    int (*connect)(struct bj_rail *rail, const struct bj_dial *dial, struct bj_lane **lane, struct bj_error *error);

    /*
     * Handles all that needs a system call to notice: new peers, hang-ups and wake-ups. It runs after every wait, and
     * otherwise about once a millisecond. No wait is longer than BJ_LONGEST_WAIT_NS, so timers can run here too.
     */
    void (*poll_control)(struct bj_rail *rail);
    /*
     * Stores messages, immediates and completions. It runs at most once in a poll, so it may reuse the buffers that it
     * gave out the last time. A broken lane is polled until this returns 0.
     */
    int (*poll_lane)(struct bj_lane *lane, struct bj_event *events, int capacity);
    /* Asks that the lane's next event make epoll_fd ready, and poll_control wake it. False if there is one already. */
    bool (*arm_lane)(struct bj_lane *lane);

    int (*register_region)(struct bj_rail *rail, void *address, size_t bytes, enum bj_access access,
                           struct bj_registration *registration, struct bj_error *error);
    void (*expect_reuse)(struct bj_registration *registration); /* optional */
    void (*deregister_region)(struct bj_rail *rail, struct bj_registration *registration);

    /* As in transport.h, but never called on a broken lane. The transfers of a post share one key. */
    int (*send)(struct bj_lane *lane, const void *message, uint32_t bytes);
    int (*notify)(struct bj_lane *lane, uint32_t immediate);
    int (*post)(struct bj_lane *lane, enum bj_direction direction, const struct bj_registration *local,
                uint64_t remote_key, const struct bj_transfer *transfers, int count);
    void (*describe_lane)(const struct bj_lane *lane, char text[BJ_TEXT_BYTES]); /* optional */
    void (*close_lane)(struct bj_lane *lane);                                    /* in its handshake too */
};

/* Fails, with the words for the peer, if the transport is at its limit of lanes or of handshakes. */
int bj_handshake_check_room(const struct bj_rail *rail, struct bj_error *refusal);

/* Lists a lane that a peer wants, and for which there is room. The common code drops it if it runs out of time. */
void bj_handshake_begin(struct bj_rail *rail, struct bj_lane *lane);

/* One of these ends every handshake. The next poll reports an accepted lane, and a dropped one is closed at once. */
void bj_handshake_accept(struct bj_lane *lane);
void bj_handshake_drop(struct bj_lane *lane);

/* Drops the rail's handshakes that were out of time at now_ns. */
void bj_handshake_expire(struct bj_rail *rail, int64_t now_ns);

/* Lists an open lane. */
void bj_lane_adopt(struct bj_lane *lane);

/* Has the lane polled again, if it rests. */
void bj_lane_wake(struct bj_lane *lane);
void bj_rail_wake_lanes(struct bj_rail *rail);

/* Marks the lane broken. The first cause is the one reported. */
void bj_lane_break(struct bj_lane *lane, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
