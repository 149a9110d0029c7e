#include "service/session.h"

#include "base.h"
#include "service/verbs.h"
#include "service/wire.h"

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
    struct bj_lane *lane; /* NULL once the session has ended */
    int server;           /* -1 until it has welcomed us */
    int64_t deadline_ns;  /* of the greeting or the goodbye. In between, a server may take as long as it likes */
    struct bj_fault loss;
} session;

/* `cause` may lie in the lane, so it is copied before the lane is closed. */
static void end(const char *what_happened, const char *cause)
{
    bj_fault_set(&session.loss, BJ_FAULT_PEER_LOST, "the server at %s %s: %s", session.address, what_happened, cause);
    bj_lane_close(session.lane);
    session.lane = NULL;
    session.listener->on_loss(&session.loss);
}

static void on_outcome(uint32_t cookie, const struct bj_fault *fault)
{
    if (!session.listener->on_outcome(cookie, fault)) {
        end("broke the protocol", "it ended a request that this rank has not posted");
    }
}

static void on_message(const void *message, size_t bytes)
{
    struct bj_reply reply;
    bj_wire_decode(message, bytes, &reply);
    if (reply.kind == BJ_REPLY_FAILURE) {
        on_outcome(reply.cookie, &reply.fault);
    } else if (reply.kind == BJ_REPLY_REFUSAL) {
        end("refused this rank", reply.fault.cause);
    } else if (reply.kind != BJ_REPLY_WELCOME || session.server >= 0 || reply.server > INT32_MAX) {
        end("broke the protocol", "it sent a message that makes no sense here");
    } else if (reply.version != BJ_PROTOCOL_VERSION) {
        end("speaks another version of the protocol", "use the same release of Bluejay on hosts and servers");
    } else {
        session.server = (int)reply.server;
    }
}

int bj_session_poll(void)
{
    struct bj_event events[EVENTS_PER_POLL];
    int count = session.lane == NULL ? 0 : bj_transport_poll(session.transport, events, EVENTS_PER_POLL);
    for (int i = 0; i < count && session.lane != NULL; i++) {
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

void bj_session_send(const uint8_t *piece, size_t bytes)
{
    while (session.lane != NULL && bj_lane_send(session.lane, piece, (uint32_t)bytes) != 0) {
        await_server();
    }
}

static bool connect_lane(const struct bj_session_options *options, struct bj_error *error)
{
    const char *separator = strstr(options->address, "://");
    char provider[BJ_TEXT_BYTES];
    snprintf(provider, sizeof provider, "%.*s", (int)(separator - options->address), options->address);
    if (strcmp(provider, "rdmacm") == 0 && !bj_verbs_load(error)) {
        return false;
    }
    return bj_transport_open(provider, &session.transport, error) == 0 &&
           bj_transport_connect(session.transport, separator + 3, options->timeout_ms, &session.lane, error) == 0;
}

int bj_session_open(const struct bj_session_options *options, struct bj_error *error)
{
    session.listener = options->listener;
    session.server = -1;
    snprintf(session.address, sizeof session.address, "%s", options->address);
    if (!connect_lane(options, error)) {
        session.lane = NULL;
        return -1;
    }
    session.deadline_ns = bj_clock_ns() + options->timeout_ms * (BJ_NS_PER_SECOND / 1000);
    bj_wire_hello(bj_session_send, options->secret, options->rank, options->ranks);
    while (session.lane != NULL && session.server < 0) {
        await_server();
    }
    session.deadline_ns = NEVER;
    if (session.lane == NULL) {
        snprintf(error->text, sizeof error->text, "%s", session.loss.cause);
        return -1;
    }
    return session.server;
}

struct bj_transport *bj_session_transport(void)
{
    return session.transport;
}

const struct bj_fault *bj_session_loss(void)
{
    return session.lane == NULL ? &session.loss : NULL;
}

void bj_session_leave(void)
{
    session.deadline_ns = bj_clock_ns() + GOODBYE_TIMEOUT_NS;
    bj_wire_goodbye(bj_session_send);
    while (session.lane != NULL) {
        await_server();
    }
}

void bj_session_close(void)
{
    if (session.transport != NULL) {
        bj_transport_close(session.transport);
        session.transport = NULL;
        session.lane = NULL;
    }
}
