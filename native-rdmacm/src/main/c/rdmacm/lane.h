/* The state of the rdmacm provider, and what its files offer each other. */
#ifndef BJ_RDMACM_H
#define BJ_RDMACM_H

#include "endpoint.h"
#include "async_event.h"
#include "device.h"
#include "provider.h"

/*
 * A lane's send queue has separate room for messages and notifications, for one credit write, for one probe, and for
 * transfers. Each receive and each message pins a buffer, under a limit that is often 8 MiB.
 */
#define RECEIVE_DEPTH 32
#define MESSAGE_DEPTH 32
#define CREDIT_DEPTH 1
#define PROBE_DEPTH 1
#define CONTROL_DEPTH (MESSAGE_DEPTH + CREDIT_DEPTH + PROBE_DEPTH)
#define SEND_QUEUE_DEPTH 512 /* ConnectX rounds it up to a power of two anyway */
#define TRANSFER_DEPTH (SEND_QUEUE_DEPTH - CONTROL_DEPTH)
#define READY_DEPTH (RECEIVE_DEPTH + SEND_QUEUE_DEPTH)

/* On 7, Soft-RoCE retries for ever. */
#define RETRY_COUNT 6
#define RNR_RETRY_WITHOUT_LIMIT 7

#define LISTENERS 16

struct rdmacm_rail {
    struct bj_rail base;
    struct rdma_event_channel *events;
    struct rdma_cm_id *listeners[LISTENERS];
    int listener_count;
    struct bj_device device;
    int wake_fd;                        /* for the lanes' alarms */
    LIST_HEAD(, rdmacm_lane) accepting; /* accepted here, and not yet confirmed by the peer */
    int64_t sweep_due_ns;
    /* Where a post builds its chain: too large for the stack of a thread that we did not make. */
    struct ibv_send_wr chain[TRANSFER_DEPTH];
    struct ibv_sge pieces[TRANSFER_DEPTH];
};

struct rdmacm_registration {
    struct bj_registration base;
    struct ibv_mr *pinned;
};

/* All of a lane that the device touches. */
struct lane_memory {
    char receives[RECEIVE_DEPTH][BJ_MESSAGE_BYTES];
    char sends[MESSAGE_DEPTH][BJ_MESSAGE_BYTES];
    /* Counts of reposted receives, modulo 256. A single byte cannot be read half-written, and has no byte order. */
    uint8_t credits_out;
    _Atomic uint8_t credits_in; /* the peer writes it, through a region that holds nothing else */
};

/* The private data of connect and accept, little-endian. */
struct greeting {
    uint64_t magic;
    uint64_t credit_address;
    uint32_t credit_key;
    uint32_t receive_depth;
};

/* A completion that has left the completion queue and waits for a poll. */
struct ready_event {
    enum bj_event_kind kind;
    uint32_t value; /* for BJ_EVENT_COMPLETED, the send queue entries that it frees */
};

enum lane_state {
    LANE_CONNECTING,
    LANE_ACCEPTING,
    LANE_OPEN,
    LANE_SHUT, /* the queue pair is in the error state, and the peer has been told */
};

struct rdmacm_lane {
    struct bj_lane base;
    struct rdmacm_rail *owner;
    LIST_ENTRY(rdmacm_lane) accepting_link;
    enum lane_state state;
    struct rdma_cm_id *id;
    struct ibv_cq *completions;
    struct lane_memory *memory;
    struct ibv_mr *memory_region;
    struct ibv_mr *credit_region;
    struct bj_alarm alarm;
    struct bj_address_text peer_address;

    uint32_t inline_bytes;
    uint32_t piece_bytes; /* the most that one work request moves */
    uint32_t transfer_depth;
    uint8_t read_depth;
    struct greeting peer; /* in this machine's byte order; all zero on an unmetered lane */

    /* Running counts, which wrap around. Buffers are used in turn, so a count also names the next buffer. */
    uint32_t messages_posted;
    uint32_t messages_completed;
    uint32_t receives_delivered;
    uint32_t receives_reposted;
    uint32_t receives_credited;

    uint32_t transfer_entries; /* in use, until their BJ_EVENT_COMPLETED is delivered */
    bool credit_in_flight;
    bool armed;

    bool heard; /* some work has completed since the last sweep */
    bool probe_in_flight;
    int64_t deadline_ns; /* of the handshake, and then of the probe in flight */

    struct ready_event ready[READY_DEPTH];
    uint32_t ready_first;
    uint32_t ready_count;
};

/* lane.c: a lane's resources */

/* Makes a lane, with its receives posted, on an id that is bound to the rail's device. It then owns the id. */
int bj_rdmacm_create_lane(struct rdmacm_rail *rail, struct rdma_cm_id *id, struct rdmacm_lane **lane,
                          struct bj_error *error);
struct greeting bj_rdmacm_greeting(const struct rdmacm_lane *lane);
void bj_rdmacm_on_greeting(struct rdmacm_lane *lane, const struct rdma_conn_param *parameters);
void bj_rdmacm_on_established(struct rdmacm_lane *lane);
/* Stops the queue pair and tells the peer. Does nothing unless the lane is open. */
void bj_rdmacm_shut(struct rdmacm_lane *lane);
void bj_rdmacm_close_lane(struct bj_lane *lane);

/* path.c: the port and the GID of a lane */

void bj_rdmacm_describe_lane(const struct bj_lane *lane, char text[BJ_TEXT_BYTES]);

/* liveness.c */

/* The value of RDMA_OPTION_ID_ACK_TIMEOUT with which the device gives up within the peer time-out. */
uint8_t bj_rdmacm_ack_timeout(const struct rdmacm_rail *rail);
/* Probes quiet lanes, and ends the probes and handshakes that were out of time at now_ns. */
void bj_rdmacm_sweep(struct rdmacm_rail *rail, int64_t now_ns);

/* listen.c, connect.c and control.c: connection set-up */

int bj_rdmacm_listen(struct bj_rail *rail, const char *endpoint, char bound[BJ_TEXT_BYTES], struct bj_error *error);
/* Accepts the peer, or rejects it with the reason and destroys `id`. */
void bj_rdmacm_on_request(struct rdmacm_rail *rail, struct rdma_cm_id *id, const struct rdma_conn_param *request);
int bj_rdmacm_connect(struct bj_rail *rail, const char *endpoint, int64_t deadline_ns, struct bj_lane **lane,
                      struct bj_error *error);

/* A connection manager event that has been acknowledged, so that its id can be destroyed without blocking. */
struct cm_event {
    struct rdma_cm_id *id;
    enum rdma_cm_event_type type;
    int status;
    struct rdma_conn_param parameters; /* its private_data points at the next field */
    char private_data[UINT8_MAX + 1];  /* ends in a zero */
};

bool bj_rdmacm_take_event(struct rdmacm_rail *rail, struct cm_event *event);
void bj_rdmacm_on_event(struct rdmacm_rail *rail, const struct cm_event *event);
void bj_rdmacm_poll_control(struct bj_rail *rail);

/* post.c and completion.c: the data path */

/* A work request's wr_id holds its kind, and above that the length of the chain that it ends. */
enum work_kind {
    WORK_RECEIVE,
    WORK_MESSAGE,
    WORK_CREDIT,
    WORK_PROBE,
    WORK_READ,
    WORK_WRITE,
};
#define WORK_KIND_BITS 8

/* Posts `count` receives from buffer number `first` on. Returns 0 or an errno. */
int bj_rdmacm_post_receives(struct rdmacm_lane *lane, uint32_t first, uint32_t count);
/* Reposts the receives that earlier polls delivered, and credits them to the peer once they make a batch. */
void bj_rdmacm_replenish(struct rdmacm_lane *lane);
bool bj_rdmacm_owes_credits(const struct rdmacm_lane *lane);
void bj_rdmacm_post_probe(struct rdmacm_lane *lane);
int bj_rdmacm_send(struct bj_lane *lane, const void *message, uint32_t bytes);
int bj_rdmacm_notify(struct bj_lane *lane, uint32_t immediate);
int bj_rdmacm_post(struct bj_lane *lane, enum bj_direction direction, const struct bj_registration *local,
                   uint64_t remote_key, const struct bj_transfer *transfers, int count);

/* Empties the completion queue into `ready`. */
void bj_rdmacm_reap(struct rdmacm_lane *lane);
int bj_rdmacm_poll_lane(struct bj_lane *lane, struct bj_event *events, int capacity);
bool bj_rdmacm_arm_lane(struct bj_lane *lane);

/* failure.c: each of these breaks the lane with a cause for the user, and shuts it */

void bj_rdmacm_on_failed_work(struct rdmacm_lane *lane, enum work_kind kind, const struct ibv_wc *completion);
void bj_rdmacm_on_refused_work(struct rdmacm_lane *lane, int code);
void bj_rdmacm_on_disconnected(struct rdmacm_lane *lane, enum rdma_cm_event_type type);
void bj_rdmacm_on_silence(struct rdmacm_lane *lane);
/* Does nothing unless the lane's alarm has been raised. */
void bj_rdmacm_check_alarm(struct rdmacm_lane *lane);

/* region.c */

int bj_rdmacm_register(struct bj_rail *rail, void *address, size_t bytes, enum bj_access access,
                       struct bj_registration **registration, struct bj_error *error);
void bj_rdmacm_deregister(struct bj_rail *rail, struct bj_registration *registration);

#endif
