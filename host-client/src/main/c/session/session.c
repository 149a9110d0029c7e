#include "session/session.h"

#include "base.h"
#include "session/verbs.h"
#include "session/wire.h"

#include <stdio.h>
#include <string.h>

#define EVENTS_PER_POLL 16
#define NAP_NS (BJ_NS_PER_SECOND / 100)
#define GOODBYE_TIMEOUT_NS (5 * BJ_NS_PER_SECOND)
#define NEVER INT64_MAX

static struct {
    const struct bj_session_listener *listener;
    char address[BJ_TEXT_BYTES];
    struct bj_transport *transport;
    struct bj_lane *lanes[BJ_LANES]; /* all that the host says after its greetings goes on the first */
    int lane_count;                  /* 0 once the session has ended */
    int welcomes;
    struct bj_further_lanes further_lanes;
    int server;
    int64_t deadline_ns; /* of the greeting or the goodbye. In between, a server may take as long as it likes */
    struct bj_fault loss;
} session;

static bool is_open(void)
{
    return session.lane_count > 0;
}

static void close_lanes(void)
{
    while (is_open()) {
        bj_lane_close(session.lanes[--session.lane_count]);
    }
}

/* `cause` may lie in a lane, so it is copied before the lanes are closed. */
static void end(const char *what_happened, const char *cause)
{
    bj_fault_set(&session.loss, BJ_FAULT_PEER_LOST, "the server at %s %s: %s", session.address, what_happened, cause);
    close_lanes();
    session.listener->on_loss(&session.loss);
}

static void on_outcome(uint32_t cookie, const struct bj_fault *fault)
{
    if (!session.listener->on_outcome(cookie, fault, session.lane_count)) {
        end("broke the protocol", "it ended a request that this rank has not posted");
    }
}

static void on_message(const void *message, size_t bytes)
{
    struct bj_reply reply;
    bj_wire_decode(message, bytes, &reply, session.welcomes == 0 ? &session.further_lanes : NULL);
    if (reply.kind == BJ_REPLY_FAILURE) {
        on_outcome(reply.cookie, &reply.fault);
    } else if (reply.kind == BJ_REPLY_REFUSAL) {
        end("refused this rank", reply.fault.cause);
    } else if (reply.kind != BJ_REPLY_WELCOME || session.welcomes == session.lane_count || reply.server > INT32_MAX) {
        end("broke the protocol", "it sent a message that makes no sense here");
    } else if (reply.version != BJ_PROTOCOL_VERSION) {
        end("speaks another version of the protocol", "use the same release of Bluejay on hosts and servers");
    } else {
        session.server = (int)reply.server;
        session.welcomes++;
    }
}

int bj_session_poll(void)
{
    struct bj_event events[EVENTS_PER_POLL];
    int count = is_open() ? bj_transport_poll(session.transport, events, EVENTS_PER_POLL) : 0;
    for (int i = 0; i < count && is_open(); i++) {
        if (events[i].kind == BJ_EVENT_IMMEDIATE) {
            on_outcome(events[i].value, NULL);
        } else if (events[i].kind == BJ_EVENT_MESSAGE) {
            on_message(events[i].data, events[i].value);
        } else if (events[i].kind == BJ_EVENT_LOST) {
            end("was lost", events[i].data);
        }
    }
    return count;
}

static void await_server(void)
{
    if (bj_session_poll() > 0) {
        return;
    }
    if (bj_clock_ns() < session.deadline_ns) {
        bj_transport_wait(session.transport, NAP_NS);
    } else {
        end("did not answer in time", "see that it is running, or raise BLUEJAY_CONNECT_TIMEOUT");
    }
}

static void send_on(struct bj_lane *lane, const uint8_t *piece, size_t bytes)
{
    while (is_open() && bj_lane_send(lane, piece, (uint32_t)bytes) != 0) {
        await_server();
    }
}

void bj_session_send(const uint8_t *piece, size_t bytes)
{
    send_on(session.lanes[0], piece, bytes);
}

static void send_on_newest(const uint8_t *piece, size_t bytes)
{
    send_on(session.lanes[session.welcomes], piece, bytes);
}

static bool add_lane(const struct bj_session_options *options, const char *endpoint, struct bj_error *error)
{
    struct bj_lane **lane = &session.lanes[session.lane_count];
    if (bj_transport_connect(session.transport, endpoint, options->timeout_ms, lane, error) != 0) {
        close_lanes();
        return false;
    }
    session.deadline_ns = bj_clock_ns() + options->timeout_ms * (BJ_NS_PER_SECOND / 1000);
    if (session.lane_count++ == 0) {
        bj_wire_hello(send_on_newest, options->secret, options->rank, options->ranks);
    } else {
        bj_wire_join(send_on_newest, options->secret, options->rank, bj_lane_rail(*lane));
    }
    while (session.welcomes < session.lane_count) {
        await_server();
    }
    session.deadline_ns = NEVER;
    if (!is_open()) {
        snprintf(error->text, sizeof error->text, "%s", session.loss.cause);
    }
    return is_open();
}

int bj_session_open(const struct bj_session_options *options, struct bj_error *error)
{
    session.listener = options->listener;
    snprintf(session.address, sizeof session.address, "%s", options->address);
    const char *separator = strstr(options->address, "://");
    char provider[BJ_TEXT_BYTES];
    snprintf(provider, sizeof provider, "%.*s", (int)(separator - options->address), options->address);
    bool connected = (!bj_transport_traits(provider).needs_rdma_core || bj_verbs_load(error)) &&
                     bj_transport_open(provider, options->peer_timeout_ms, &session.transport, error) == 0 &&
                     add_lane(options, separator + 3, error);
    for (size_t i = 0; connected && i < session.further_lanes.count; i++) {
        connected = add_lane(options, session.further_lanes.endpoints[i], error);
    }
    return connected ? session.server : -1;
}

struct bj_transport *bj_session_transport(void)
{
    return session.transport;
}

const struct bj_fault *bj_session_loss(void)
{
    return is_open() ? NULL : &session.loss;
}

void bj_session_leave(void)
{
    session.deadline_ns = bj_clock_ns() + GOODBYE_TIMEOUT_NS;
    bj_wire_goodbye(bj_session_send);
    while (is_open()) {
        await_server();
    }
}

void bj_session_close(void)
{
    if (session.transport != NULL) {
        bj_transport_close(session.transport);
        session.transport = NULL;
        session.lane_count = 0;
    }
}
