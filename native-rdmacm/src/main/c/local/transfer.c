#include "transfer.h"

#include "lane.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/uio.h>

/* The kernel names a process by its number, which no other can take over this soon after the host was seen alive. */
#define LIVENESS_PERIOD_NS BJ_NS_PER_MS

static_assert(BJ_POST_TRANSFERS <= IOV_MAX, "a post must fit one system call");

/* One side of a batch. Each is coalesced apart, since a batch is often contiguous on one side only. */
struct side {
    const char *name;
    struct bj_extent region;
    struct iovec *ranges; /* those from `first` up to `end` are still to be moved */
    int first;
    int end;
    uint64_t next_address; /* where the last range stops */
};

static int append(struct side *side, uint64_t address, uint64_t bytes, struct bj_error *error)
{
    if (!bj_extent_holds(side->region, address, bytes)) {
        return bj_fail(error, EACCES,
                       "%s access error: %" PRIu64 " bytes at %#" PRIx64 " lie outside the region of %" PRIu64
                       " bytes at %#" PRIx64,
                       side->name, bytes, address, side->region.bytes, side->region.address);
    }
    if (side->end > 0 && address == side->next_address) {
        side->ranges[side->end - 1].iov_len += bytes;
    } else {
        side->ranges[side->end++] = (struct iovec){.iov_base = (void *)(uintptr_t)address, .iov_len = bytes};
    }
    side->next_address = address + bytes;
    return 0;
}

static void advance(struct side *side, size_t bytes)
{
    for (; side->first < side->end; side->first++) {
        struct iovec *range = &side->ranges[side->first];
        if (bytes < range->iov_len) {
            range->iov_base = (char *)range->iov_base + bytes;
            range->iov_len -= bytes;
            return;
        }
        bytes -= range->iov_len;
    }
}

static int explain(int code, pid_t pid, const char *verb, const struct iovec *local, const struct iovec *remote,
                   struct bj_error *error)
{
    errno = code;
    switch (code) {
    case EFAULT:
        return bj_fail(error, code,
                       "cannot %s the host's memory at %p: it, or the server's at %p, is unmapped or protected", verb,
                       remote->iov_base, local->iov_base);
    case ESRCH:
        return bj_fail(error, code, "the host (process %d) closed the lane or exited", pid);
    case EPERM:
        return bj_fail(
            error, code,
            "the server may no longer %s process %d, which is no longer dumpable, or has changed its user or "
            "its PR_SET_PTRACER",
            verb, pid);
    default:
        return bj_fail(error, code, "cannot %s the memory of process %d: %m", verb, pid);
    }
}

/* A call stops short before a bad page and at 2 GiB. The next one then fails, or goes on. */
static int copy(pid_t pid, enum bj_direction direction, struct side *local, struct side *remote, struct bj_error *error)
{
    while (local->first < local->end && remote->first < remote->end) {
        const struct iovec *near = &local->ranges[local->first];
        const struct iovec *far = &remote->ranges[remote->first];
        ssize_t bytes = (direction == BJ_READ ? process_vm_readv : process_vm_writev)(
            pid, near, local->end - local->first, far, remote->end - remote->first, 0);
        if (bytes <= 0) {
            return explain(bytes < 0 ? errno : EFAULT, pid, direction == BJ_READ ? "read" : "write", near, far, error);
        }
        advance(local, (size_t)bytes);
        advance(remote, (size_t)bytes);
    }
    return 0;
}

/* Runs while the transfer phase is odd, so whatever it finds permitted stays so until it returns. */
static int check_and_copy(struct bj_local_lane *lane, enum bj_direction direction, struct bj_extent local_region,
                          uint64_t remote_key, const struct bj_transfer *transfers, int count, struct bj_error *error)
{
    if (atomic_load(&lane->memory->host_closed) != 0) {
        return bj_fail(error, ECONNRESET, "the host (process %d) closed the lane", lane->peer_pid);
    }
    if (direction == BJ_WRITE && lane->base.read_only) {
        return bj_fail(error, EACCES, "remote access error: the lane allows no writes");
    }
    struct iovec local_ranges[BJ_POST_TRANSFERS];
    struct iovec remote_ranges[BJ_POST_TRANSFERS];
    struct side local = {.name = "local", .region = local_region, .ranges = local_ranges};
    struct side remote = {.name = "remote", .ranges = remote_ranges};
    int status = bj_region_table_find(lane->host_regions, remote_key, direction, &remote.region, error);
    for (int i = 0; i < count && status == 0; i++) {
        status = append(&local, transfers[i].local_address, transfers[i].bytes, error);
        if (status == 0) {
            status = append(&remote, transfers[i].remote_address, transfers[i].bytes, error);
        }
    }
    return status == 0 ? copy(lane->peer_pid, direction, &local, &remote, error) : status;
}

static bool host_is_alive(struct bj_local_lane *lane)
{
    int64_t now_ns = bj_now_ns();
    if (now_ns < lane->liveness_due_ns) {
        return true;
    }
    lane->liveness_due_ns = now_ns + LIVENESS_PERIOD_NS;
    return bj_local_lane_check_peer(lane);
}

int bj_local_post(struct bj_lane *base, enum bj_direction direction, const struct bj_registration *local,
                  uint64_t remote_key, const struct bj_transfer *transfers, int count)
{
    struct bj_local_lane *lane = (struct bj_local_lane *)base;
    if (!host_is_alive(lane)) {
        return 0;
    }
    struct bj_extent local_region = ((const struct bj_local_registration *)local)->extent;
    struct bj_error error;
    atomic_store(&lane->memory->transfer_phase, ++lane->transfer_phase);
    int status = check_and_copy(lane, direction, local_region, remote_key, transfers, count, &error);
    atomic_store(&lane->memory->transfer_phase, ++lane->transfer_phase);
    if (status < 0) {
        bj_local_lane_fault(lane, &error);
        return 0;
    }
    lane->completions++;
    return count;
}
