#include "failure.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#define PROBES 10
#define LONGEST_SILENCE_S 32767 /* the kernel's limit for an interval */
/* How long the peer has to explain a failed endpoint. */
#define EXPLANATION_NS (2 * BJ_NS_PER_SECOND)
/* How long the messages of a peer that has closed the control socket may take to arrive. */
#define DRAIN_NS (100 * BJ_NS_PER_MS)

/* The byte on the control socket. A host's provider does not tell it that it refused a transfer, so the server does. */
enum shutdown_reason {
    SHUTDOWN_PLAIN,
    SHUTDOWN_TRANSFER_FAILED,
};

int bj_ofi_keep_alive(int control_fd, int64_t peer_timeout_ns, struct bj_error *error)
{
    /* Timers count whole seconds, and fire up to an eighth late. The least is one before a probe and one after it. */
    int silence_s = (int)MAX(2, MIN(peer_timeout_ns / 8 * 7 / BJ_NS_PER_SECOND, LONGEST_SILENCE_S));
    int interval_s = MAX(1, silence_s / PROBES);
    /* The kernel looks only when a probe is due, so the limit lies just before one. It overrides their count. */
    int limit_ms = silence_s / interval_s * interval_s * 1000 - 500;
    if (setsockopt(control_fd, IPPROTO_TCP, TCP_KEEPIDLE, &interval_s, sizeof(int)) != 0 ||
        setsockopt(control_fd, IPPROTO_TCP, TCP_KEEPINTVL, &interval_s, sizeof(int)) != 0 ||
        setsockopt(control_fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &limit_ms, sizeof(int)) != 0 ||
        setsockopt(control_fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int)) != 0) {
        return bj_fail(error, errno, "cannot turn on TCP keepalive: %m");
    }
    return 0;
}

static void end_within(struct ofi_lane *lane, int64_t ns)
{
    if (lane->deadline_ns == 0) {
        lane->deadline_ns = bj_now_ns() + ns;
    }
    atomic_store(&lane->needs_poll, true);
}

void bj_ofi_shut(struct ofi_lane *lane, const char *format, ...)
{
    if (lane->endpoint == NULL) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(lane->failure.text, sizeof lane->failure.text, format, arguments);
    va_end(arguments);
    uint8_t shutdown_reason = lane->awaits_cause && lane->open_posts > 0 ? SHUTDOWN_TRANSFER_FAILED : SHUTDOWN_PLAIN;
    send(lane->control_fd, &shutdown_reason, 1, MSG_NOSIGNAL);
    bj_ofi_close_endpoint(lane);
    end_within(lane, EXPLANATION_NS);
}

void bj_ofi_on_failure(struct ofi_lane *lane, const char *symptom)
{
    lane->awaits_cause |= lane->endpoint != NULL;
    bj_ofi_shut(lane, "%s", symptom);
}

bool bj_ofi_read_peer_state(struct ofi_lane *lane)
{
    if (lane->peer_state != PEER_PRESENT) {
        return false;
    }
    uint8_t shutdown_reason = SHUTDOWN_PLAIN;
    ssize_t bytes = recv(lane->control_fd, &shutdown_reason, 1, 0);
    if (bytes < 0 && (errno == EAGAIN || errno == EINTR)) {
        return false;
    }
    bool closed = bytes == 0 || errno == ECONNRESET || errno == EPIPE;
    lane->peer_state = bytes > 0 ? PEER_DROPPED : closed ? PEER_CLOSED : PEER_UNREACHABLE;
    lane->peer_was_refused = shutdown_reason == SHUTDOWN_TRANSFER_FAILED;
    bj_ofi_leave_epoll(lane, lane->control_fd);
    end_within(lane, lane->peer_state == PEER_UNREACHABLE ? 0 : DRAIN_NS);
    return lane->peer_state == PEER_DROPPED;
}

bool bj_ofi_has_ended(const struct ofi_lane *lane)
{
    bool explained = lane->endpoint == NULL && (!lane->awaits_cause || lane->peer_state != PEER_PRESENT);
    return explained || (lane->deadline_ns != 0 && bj_now_ns() >= lane->deadline_ns);
}

void bj_ofi_break(struct ofi_lane *lane)
{
    struct bj_lane *base = &lane->base;
    const char *peer = lane->peer_address.text;
    const char *failure = lane->failure.text;
    if (lane->endpoint == NULL && !lane->awaits_cause) {
        bj_lane_break(base, "%s", failure);
    } else if (lane->peer_state == PEER_CLOSED) {
        bj_lane_break(base, "the peer at %s closed the connection or exited", peer);
    } else if (lane->peer_state == PEER_UNREACHABLE) {
        bj_lane_break(base, "%s is out of reach: its machine did not answer within the peer timeout of %g s", peer,
                      (double)base->rail->transport->peer_timeout_ns / BJ_NS_PER_SECOND);
    } else if (lane->peer_state == PEER_PRESENT) {
        bj_lane_break(base, "the connection to %s failed (%s), and it is stopped or out of reach", peer, failure);
    } else if (lane->open_posts > 0) {
        bj_lane_break(base, "remote access error: %s broke off a transfer, most likely for " BJ_ACCESS_ERROR " (%s)",
                      peer, failure);
    } else if (lane->peer_was_refused) {
        bj_lane_break(base, "access error: a transfer of %s failed, most likely for " BJ_ACCESS_ERROR, peer);
    } else {
        bj_lane_break(base, "the connection to %s failed while both ends were running (%s)", peer, failure);
    }
    bj_ofi_close_endpoint(lane);
    bj_ofi_leave_epoll(lane, lane->control_fd);
}
