#include "post.h"

#include "completion.h"
#include "failure.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <rdma/fi_rma.h>
#include <string.h>
#include <sys/param.h>

#define RELEASE_DELAY_NS (10 * BJ_NS_PER_MS)
#define CREDIT_BATCH (RECEIVE_DEPTH / 4)

static uint32_t room(const struct ofi_lane *lane)
{
    return lane->depth - (lane->queued - lane->retired);
}

static struct ofi_operation *append(struct ofi_lane *lane, struct ofi_operation operation)
{
    struct ofi_operation *entry = &lane->queue[lane->queued++ % QUEUE_DEPTH];
    *entry = operation;
    return entry;
}

/* Writes our count of credits to the byte at `offset` in the peer's mailbox. */
static void write_mailbox(struct ofi_lane *lane, enum ofi_operation_kind kind, size_t offset, uint64_t data)
{
    struct bj_transfer byte = {.local_address = (uintptr_t)&lane->memory->credits_out,
                               .remote_address = le64toh(lane->peer.mailbox_address) + offset,
                               .bytes = 1,
                               .remote_key = le64toh(lane->peer.mailbox_key)};
    append(lane, (struct ofi_operation){
                     .kind = kind, .chain = 1, .local = &lane->memory_region, .transfer = byte, .data = data});
}

static void queue_signal(struct ofi_lane *lane, enum ofi_signal signal, uint32_t value)
{
    if (signal != SIGNAL_ANNOUNCE && lane->base.accepted) {
        lane->announced_count = 0;
    }
    write_mailbox(lane, OPERATION_SIGNAL, offsetof(struct ofi_mailbox, doorbell), (uint64_t)signal << 32 | value);
}

/* Keys that share a tag only make a deregistration wait for the other's transfers. */
static uint32_t tag_of(uint64_t key)
{
    return (uint32_t)(key ^ key >> 32);
}

bool bj_ofi_is_announced(const struct ofi_lane *lane, uint64_t key)
{
    for (uint32_t i = 0; i < lane->announced_count; i++) {
        if (lane->announced[i] == tag_of(key)) {
            return true;
        }
    }
    return false;
}

/* Queues at most two signals, which must go before transfers with `key`. */
static void announce(struct ofi_lane *lane, uint64_t key)
{
    if (bj_ofi_is_hardware(lane->owner->info) || lane->base.read_only || bj_ofi_is_announced(lane, key)) {
        return;
    }
    if (lane->announced_count == ANNOUNCED_KEYS) {
        queue_signal(lane, SIGNAL_RELEASE, 0);
    }
    lane->announced[lane->announced_count++] = tag_of(key);
    queue_signal(lane, SIGNAL_ANNOUNCE, tag_of(key));
}

static ssize_t submit(struct ofi_lane *lane, struct ofi_operation *operation)
{
    const struct bj_transfer *transfer = &operation->transfer;
    void *descriptor = fi_mr_desc(operation->local->handle);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): transport.h gives addresses as numbers */
    struct iovec local = {.iov_base = (void *)transfer->local_address, .iov_len = transfer->bytes};
    uint64_t flags = operation->chain > 0 ? FI_COMPLETION : 0;
    if (operation->kind == OPERATION_MESSAGE) {
        struct fi_msg message = {.msg_iov = &local, .desc = &descriptor, .iov_count = 1, .context = operation};
        return fi_sendmsg(lane->endpoint, &message, flags);
    }
    struct fi_rma_iov remote = {.addr =
                                    bj_ofi_remote_address(lane->owner, transfer->remote_address, transfer->remote_key),
                                .len = transfer->bytes,
                                .key = transfer->remote_key};
    struct fi_msg_rma access = {.msg_iov = &local,
                                .desc = &descriptor,
                                .iov_count = 1,
                                .rma_iov = &remote,
                                .rma_iov_count = 1,
                                .context = operation,
                                .data = operation->data};
    if (operation->kind == OPERATION_READ) {
        return fi_readmsg(lane->endpoint, &access, flags);
    }
    /* Otherwise a write over TCP succeeds once it is in the socket, even with a wrong key. */
    flags |= operation->kind == OPERATION_WRITE && operation->chain > 0 ? FI_DELIVERY_COMPLETE : 0;
    flags |= operation->kind == OPERATION_SIGNAL ? FI_REMOTE_CQ_DATA : 0;
    return fi_writemsg(lane->endpoint, &access, flags);
}

/* No provider orders a write after a read, so the peer could reuse memory that is still being read. */
static bool must_wait(const struct ofi_lane *lane, const struct ofi_operation *operation)
{
    return lane->open_reads > 0 && operation->kind == OPERATION_SIGNAL && operation->data >> 32 != SIGNAL_ANNOUNCE;
}

bool bj_ofi_owes_credits(const struct ofi_lane *lane)
{
    return lane->endpoint != NULL && !lane->credit_in_flight && room(lane) > 0 &&
           lane->delivered - lane->credited >= CREDIT_BATCH;
}

/* A release costs the host a wake-up, and most pauses are followed by more of the same or by a notice. */
static bool is_release_due(struct ofi_lane *lane)
{
    if (lane->open_posts > 0 || lane->announced_count == 0) {
        lane->release_due_ns = 0;
        return false;
    }
    int64_t now_ns = bj_now_ns();
    if (lane->release_due_ns == 0) {
        lane->release_due_ns = now_ns + RELEASE_DELAY_NS;
    }
    return now_ns >= lane->release_due_ns;
}

static void queue_credits_and_release(struct ofi_lane *lane)
{
    if (bj_ofi_owes_credits(lane) && lane->reposted != lane->credited) {
        lane->credited = lane->reposted;
        lane->memory->credits_out = (uint8_t)lane->credited;
        lane->credit_in_flight = true;
        write_mailbox(lane, OPERATION_CREDIT, offsetof(struct ofi_mailbox, credits), 0);
    }
    if (lane->base.accepted && is_release_due(lane) && room(lane) > 0) {
        queue_signal(lane, SIGNAL_RELEASE, 0);
    }
}

void bj_ofi_flush(struct ofi_lane *lane)
{
    queue_credits_and_release(lane);
    lane->refused = false;
    while (lane->endpoint != NULL && lane->submitted != lane->queued && !lane->refused) {
        struct ofi_operation *next = &lane->queue[lane->submitted % QUEUE_DEPTH];
        if (must_wait(lane, next)) {
            return;
        }
        ssize_t status = submit(lane, next);
        if (status == 0) {
            lane->submitted++;
            lane->open_reads += next->kind == OPERATION_READ && next->chain > 0;
        } else if (status == -FI_EAGAIN) {
            lane->refused = true;
        } else {
            bj_ofi_on_failure(lane, bj_libfabric.strerror((int)-status));
        }
    }
}

void bj_ofi_advance(struct ofi_lane *lane)
{
    bj_ofi_reap(lane);
    bj_ofi_flush(lane);
}

/* Takes the lock, which end_notice gives back. Returns whether a notice may be queued. */
static bool begin_notice(struct ofi_lane *lane)
{
    bj_ofi_lock(lane->owner);
    if (room(lane) == 0 && lane->base.accepted) {
        bj_ofi_advance(lane);
    }
    uint8_t uncredited = lane->notices_sent - atomic_load(&lane->memory->mailbox.credits);
    return lane->endpoint != NULL && uncredited < lane->buffer_count && room(lane) > 0;
}

static int end_notice(struct ofi_lane *lane, bool queued)
{
    if (queued) {
        lane->notices_sent++;
        bj_ofi_flush(lane);
        if (!lane->base.accepted && (lane->refused || lane->endpoint == NULL)) {
            bj_ofi_wake_thread(lane->owner);
        }
    }
    bj_ofi_unlock(lane->owner);
    return queued ? 0 : -EAGAIN;
}

int bj_ofi_send(struct bj_lane *base, const void *message, uint32_t bytes)
{
    struct ofi_lane *lane = (struct ofi_lane *)base;
    bool allowed = begin_notice(lane);
    if (allowed) {
        /* It may tell of a failure, after which the host deregisters that request's memory however busy the lane is. */
        if (lane->base.accepted && lane->announced_count > 0 && room(lane) > 1) {
            queue_signal(lane, SIGNAL_RELEASE, 0);
        }
        /* The credit shows that the peer has the message which was in this buffer. */
        void *copy = memcpy(lane->memory->buffers[lane->notices_sent % lane->buffer_count].send, message, bytes);
        append(lane, (struct ofi_operation){.kind = OPERATION_MESSAGE,
                                            .chain = 1,
                                            .local = &lane->memory_region,
                                            .transfer = {.local_address = (uintptr_t)copy, .bytes = bytes}});
    }
    return end_notice(lane, allowed);
}

int bj_ofi_notify(struct bj_lane *base, uint32_t immediate)
{
    struct ofi_lane *lane = (struct ofi_lane *)base;
    bool allowed = begin_notice(lane);
    if (allowed) {
        queue_signal(lane, SIGNAL_IMMEDIATE, immediate);
    }
    return end_notice(lane, allowed);
}

static int count_fitting(const struct ofi_lane *lane, const struct bj_transfer *transfers, int count)
{
    uint64_t entries = NOTICE_ROOM;
    for (int i = 0; i < count; i++) {
        entries += howmany(transfers[i].bytes, lane->max_operation_bytes);
        if (entries > room(lane)) {
            return i;
        }
    }
    return count;
}

/* Operations of one kind end in order, so the last one's completion stands for all. */
static void queue_chain(struct ofi_lane *lane, struct ofi_operation model, const struct bj_transfer *transfers,
                        int count)
{
    uint32_t first = lane->queued;
    for (int i = 0; i < count; i++) {
        for (uint64_t offset = 0; offset < transfers[i].bytes; offset += lane->max_operation_bytes) {
            append(lane, model)->transfer =
                (struct bj_transfer){.local_address = transfers[i].local_address + offset,
                                     .remote_address = transfers[i].remote_address + offset,
                                     .bytes = MIN(transfers[i].bytes - offset, lane->max_operation_bytes),
                                     .remote_key = transfers[i].remote_key};
        }
    }
    lane->queue[(lane->queued - 1) % QUEUE_DEPTH].chain = lane->queued - first;
    lane->open_posts++;
}

int bj_ofi_post(struct bj_lane *base, enum bj_direction direction, const struct bj_registration *local,
                uint64_t remote_key, const struct bj_transfer *transfers, int count)
{
    struct ofi_lane *lane = (struct ofi_lane *)base;
    size_t key_bytes = lane->owner->info->domain_attr->mr_key_size;
    bj_ofi_lock(lane->owner);
    int taken = lane->endpoint == NULL ? 0 : count_fitting(lane, transfers, count);
    if (key_bytes < sizeof remote_key && remote_key >> 8 * key_bytes != 0) {
        /* The provider would cut it to a key that may be valid. The loss comes in place of the completion. */
        bj_ofi_shut(lane, "remote access error at %s: the key %#" PRIx64 " is wrong, as keys have %zu bits",
                    lane->peer_address.text, remote_key, 8 * key_bytes);
    } else if (direction == BJ_WRITE && base->read_only && lane->owner->read_only_domain == NULL) {
        /* The host cannot refuse it here, so all that protects it is that it keeps its writable keys to itself. */
        bj_ofi_shut(lane, "remote access error at %s: the lane allows no writes", lane->peer_address.text);
    } else if (taken > 0) {
        announce(lane, remote_key);
        struct ofi_operation model = {.kind = direction == BJ_READ ? OPERATION_READ : OPERATION_WRITE,
                                      .local = (const struct ofi_registration *)local};
        queue_chain(lane, model, transfers, taken);
        bj_ofi_flush(lane);
    }
    bj_ofi_unlock(lane->owner);
    return taken;
}
