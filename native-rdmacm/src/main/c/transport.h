/*
 * The transport between a host rank and its server: reliable lanes that carry small messages both ways, and on which
 * the side that listens reads and writes the registered memory of the side that connects.
 *
 * A transport has one rail for each device that it listens or connects on, numbered in the order of first use.
 *
 * One thread at a time may use a transport. Only connecting and bj_transport_wait sleep. Calls that fail
 * return a negative errno, and those that take a struct bj_error fill it with a sentence for the user.
 */
#ifndef BJ_TRANSPORT_H
#define BJ_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Raised whenever a declaration that Java uses changes. Java checks it at load. */
#define BJ_ABI_VERSION 5

#define BJ_MESSAGE_BYTES 4096
#define BJ_TRANSFER_BYTES (1ULL << 30)
#define BJ_TEXT_BYTES 512
#define BJ_RAILS 8

struct bj_transport;
struct bj_lane;

struct bj_error {
    char text[BJ_TEXT_BYTES];
};

enum bj_access {
    BJ_ACCESS_LOCAL = 0,        /* the near end of transfers; no peer can touch it */
    BJ_ACCESS_REMOTE_READ = 1,  /* may lie in read-only pages */
    BJ_ACCESS_REMOTE_WRITE = 2, /* does not allow remote reads */
};

/* Registered memory. Each rail has a key of its own for it, or for each piece if a device cannot hold it whole. */
struct bj_region {
    uint64_t piece_bytes; /* 0 if it is whole; or else a power of two, at whose multiples in memory the pieces meet */
    uint64_t pieces;
    uint64_t rails;
    uint64_t *keys; /* by piece, then by rail */
};

enum bj_direction {
    BJ_READ = 0,
    BJ_WRITE = 1,
};

struct bj_transfer {
    uint64_t local_address;
    uint64_t remote_address;
    uint64_t bytes; /* 1 to BJ_TRANSFER_BYTES, in one piece at each end; the provider cuts it to its device's limit */
    uint64_t remote_key;
};

enum bj_event_kind {
    BJ_EVENT_ACCEPTED = 0,  /* a listening transport has a new lane, which the caller now owns */
    BJ_EVENT_MESSAGE = 1,   /* data holds value bytes */
    BJ_EVENT_IMMEDIATE = 2, /* value is the peer's immediate; all that it posted before has landed */
    BJ_EVENT_COMPLETED = 3, /* the oldest open bj_lane_post on this lane has ended well */
    BJ_EVENT_LOST = 4,      /* the lane's last event; data is the cause, as a C string. The caller must close it */
};

/* data stays valid until the next poll, or until the lane is closed. */
struct bj_event {
    struct bj_lane *lane;
    const void *data;
    uint32_t kind;
    uint32_t value;
};

struct bj_traits {
    bool needs_rdma_core; /* a program that is not linked with librdmacm must load it before it opens the transport */
};

uint32_t bj_abi_version(void);

/* The traits of the transport whose name begins `address`, or none if there is no such transport. */
struct bj_traits bj_transport_traits(const char *address);

/* Loads libfabric, and lists those of its providers that can serve here, separated by ", ". Fails if none can. */
int bj_ofi_providers(char names[BJ_TEXT_BYTES], struct bj_error *error);

/*
 * Opens "local", "rdmacm" or "ofi+NAME", where NAME is a provider of libfabric. A lane is lost at the latest when its
 * peer's machine has been out of reach for peer_timeout_ms, even if it is quiet. A slow or stopped peer is not lost.
 */
int bj_transport_open(const char *provider, int peer_timeout_ms, struct bj_transport **transport,
                      struct bj_error *error);

/* Closes the lanes and regions that are left, too. */
void bj_transport_close(struct bj_transport *transport);

/*
 * Listens at `endpoint` and writes what hosts must connect to into `bound`. An endpoint is a name on "local", and
 * HOST:PORT or [IPV6]:PORT elsewhere. The provider chooses whatever is left out: "", "HOST" and ":PORT" all work.
 * Where endpoints are addresses, a transport may listen at several.
 */
int bj_transport_listen(struct bj_transport *transport, const char *endpoint, char bound[BJ_TEXT_BYTES],
                        struct bj_error *error);

/* Tries again while nobody listens at `endpoint`, and returns -ETIMEDOUT, naming it, after timeout_ms. */
int bj_transport_connect(struct bj_transport *transport, const char *endpoint, int timeout_ms, struct bj_lane **lane,
                         struct bj_error *error);

/*
 * Opens a lane on which the peer can read but not write, and which carries one message each way and no immediate. This
 * end refuses a write whatever its key, except on a provider of libfabric that chooses keys itself. Such lanes are
 * small, and are not polled while they are quiet, so there may be thousands. It fails at once if nobody listens, and
 * uses only the rails that there are, so that every region can be read through the lane.
 */
int bj_transport_connect_read_only(struct bj_transport *transport, const char *endpoint, int timeout_ms,
                                   struct bj_lane **lane, struct bj_error *error);

/* Returns how many events it stored. Those of one lane come in order, and what its peer sent comes before its loss. */
int bj_transport_poll(struct bj_transport *transport, struct bj_event *events, int capacity);

/* Sleeps until a poll may find something or a refused send may succeed, and at most for timeout_ns. */
void bj_transport_wait(struct bj_transport *transport, int64_t timeout_ns);

/*
 * Registers at least one byte on every rail. So listen and connect first: a later rail cannot reach the region. Returns
 * -ENOMEM if less memory might fit.
 */
int bj_region_register(struct bj_transport *transport, void *address, size_t bytes, enum bj_access access,
                       struct bj_region **region, struct bj_error *error);

/* Returns the keys of the pieces that hold part of a range within the region, and how many those are. */
uint64_t *bj_region_keys(const struct bj_region *region, uint64_t address, uint64_t bytes, size_t *count);

/* Whether a region keeps the pages that it was made with. If not, it reaches whatever lies at its addresses now. */
bool bj_transport_pins_pages(const struct bj_transport *transport);

/*
 * Says that the region will serve many more transfers, so that slow work which speeds them up is worth doing now. It
 * changes no byte, and may take as long as copying the region.
 */
void bj_region_expect_reuse(struct bj_transport *transport, struct bj_region *region);

/*
 * Once this returns, no peer touches the memory through this region. But a read that has begun on a read-only lane may
 * go on, so the caller must know that there is none, or close the lane first.
 */
void bj_region_deregister(struct bj_transport *transport, struct bj_region *region);

/* Which of a region's keys the peer must use on this lane. */
int bj_lane_rail(const struct bj_lane *lane);

bool bj_lane_is_read_only(const struct bj_lane *lane);

/* For a lane that this end connected: whether its ends have different addresses, as they do on two machines. */
bool bj_lane_crosses_network(const struct bj_lane *lane);

/* Says for the log which way the lane really goes: on "rdmacm", from which device, port and GID. */
void bj_lane_describe(const struct bj_lane *lane, char text[BJ_TEXT_BYTES]);

/*
 * Sending and notifying return 0, or -EAGAIN while the peer has no receive posted. So a peer that does not poll never
 * holds up the transfers on its lane. On a broken lane they, and posting, decline until BJ_EVENT_LOST tells why.
 */

/* Copies and sends 1 to BJ_MESSAGE_BYTES bytes. */
int bj_lane_send(struct bj_lane *lane, const void *message, uint32_t bytes);

/* Posts an empty write with immediate data. */
int bj_lane_notify(struct bj_lane *lane, uint32_t immediate);

/*
 * Starts as many of the transfers as there is room for, on a lane that was accepted, and returns how many. Unless
 * that is 0, one BJ_EVENT_COMPLETED follows for all of them. A wrong key, range or access loses the lane at both ends.
 */
int bj_lane_post(struct bj_lane *lane, enum bj_direction direction, const struct bj_region *local,
                 const struct bj_transfer *transfers, int count);

/*
 * Frees the lane. Once this returns it gives no event, and nothing touches this process's memory through it. What was
 * sent just before may be dropped.
 */
void bj_lane_close(struct bj_lane *lane);

#endif
