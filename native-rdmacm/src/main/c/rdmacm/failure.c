#include "failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define SILENCE "the peer does not answer; it has died, or the link to it is down or has a lower MTU"

static const char *const work_names[] = {
    [WORK_RECEIVE] = "receiving from", [WORK_MESSAGE] = "sending to", [WORK_CREDIT] = "sending to",
    [WORK_PROBE] = "probing",          [WORK_READ] = "reading from",  [WORK_WRITE] = "writing to",
};

void bj_rdmacm_check_async(struct rdmacm_lane *lane)
{
    if (!lane->async.notified) {
        return;
    }
    const char *peer = lane->peer_address.text;
    const char *device = lane->owner->device.name;
    if (lane->async.event == IBV_EVENT_QP_ACCESS_ERR) {
        bj_lane_break(&lane->base, "access error: %s used " BJ_ACCESS_ERROR, peer);
    } else if (lane->async.event == IBV_EVENT_PORT_ERR) {
        bj_lane_break(&lane->base, "lost %s: port %d of %s went down", peer, lane->async.port, device);
    } else {
        bj_lane_break(&lane->base, "lost %s: %s reports: %s", peer, device, ibv_event_type_str(lane->async.event));
    }
    bj_rdmacm_shut(lane);
}

void bj_rdmacm_fail(struct rdmacm_lane *lane, const char *format, ...)
{
    bj_async_poll(lane->owner->device.context);
    bj_rdmacm_check_async(lane);
    char cause[BJ_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    bj_lane_break(&lane->base, "%s", cause);
    bj_rdmacm_shut(lane);
}

static const char *meaning(enum ibv_wc_status status)
{
    switch (status) {
    case IBV_WC_REM_ACCESS_ERR:
        return BJ_ACCESS_ERROR;
    case IBV_WC_LOC_PROT_ERR:
        return "the local range is outside its region, or that region does not allow the access";
    case IBV_WC_RETRY_EXC_ERR:
        return SILENCE;
    case IBV_WC_RNR_RETRY_EXC_ERR:
        return "the peer had no receive posted; it must connect with an rnr_retry_count of 7";
    case IBV_WC_LOC_LEN_ERR:
    case IBV_WC_REM_INV_REQ_ERR:
        return "a message is longer than its receiver allows";
    default:
        return "see the kernel's log on both machines";
    }
}

void bj_rdmacm_on_failed_work(struct rdmacm_lane *lane, enum work_kind kind, const struct ibv_wc *completion)
{
    if (lane->base.broken) {
        return;
    }
    if (completion->status == IBV_WC_WR_FLUSH_ERR) {
        /*
         * No work of this side failed first, so the peer's did. Soft-RoCE raises no event for that, and hardware may
         * raise it a moment later.
         */
        bj_rdmacm_fail(lane, "%s refused a request from %s, most likely for " BJ_ACCESS_ERROR, lane->owner->device.name,
                       lane->peer_address.text);
    } else {
        bj_rdmacm_fail(lane, "%s while %s %s: %s", ibv_wc_status_str(completion->status), work_names[kind],
                       lane->peer_address.text, meaning(completion->status));
    }
}

void bj_rdmacm_on_refused_work(struct rdmacm_lane *lane, int code)
{
    bj_rdmacm_fail(lane, "lost %s: a queue of %s failed: %s", lane->peer_address.text, lane->owner->device.name,
                   strerror(code));
}

void bj_rdmacm_on_silence(struct rdmacm_lane *lane)
{
    bj_rdmacm_fail(lane, "the peer time-out of %g s ran out while probing %s: " SILENCE,
                   (double)lane->base.rail->transport->peer_timeout_ns / BJ_NS_PER_SECOND, lane->peer_address.text);
}
