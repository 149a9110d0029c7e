#include "session/session.h"

#include "base.h"
#include "session/ballots.h"
#include "session/data_lanes.h"
#include "session/verbs.h"

#include <stdio.h>
#include <string.h>

#define EVENTS_PER_POLL 16
#define NAP_NS (BJ_NS_PER_SECOND / 100)
#define GOODBYE_TIMEOUT_NS (5 * BJ_NS_PER_SECOND)
#define BUCKETS 256
#define NEVER INT64_MAX

static struct {
    char address[BJ_TEXT_BYTES];
    struct bj_transport *transport;
    struct bj_lane *lanes[BJ_LANES]; /* all that the host says after its greetings goes on the first */
    int lane_count;                  /* 0 once the session has ended */
    int welcomes;
    struct bj_further_lanes further_lanes;
    int server;
    bool has_direct_route;
    bool has_ballots;
    bool has_collectives;
    bool crosses_network;
    int connect_timeout_ms;
    bool awaits_endpoint;
    char endpoint[BJ_TEXT_BYTES]; /* of the server that was last asked for */
    int64_t deadline_ns; /* of the greeting or the goodbye. In between, a server may take as long as it likes */
    int64_t patience_ns; /* but `auto` waits only so long for an answer, since it can do without */
    struct bj_fault loss;
    uint32_t last_cookie;
    struct bj_session_requests posted[BUCKETS]; /* by cookie */
    struct bj_session_requests ended;           /* until the next poll */
} session;

bool bj_session_is_open(void)
{
    return session.lane_count > 0;
}

static void close_lanes(void)
{
    bj_data_lanes_close("the session has ended");
    while (bj_session_is_open()) {
        bj_lane_close(session.lanes[--session.lane_count]);
    }
}

static void end_request(struct bj_session_request *request, const struct bj_fault *fault)
{
    TAILQ_REMOVE(&session.posted[request->cookie % BUCKETS], request, link);
    TAILQ_INSERT_TAIL(&session.ended, request, link);
    if (fault != NULL) {
        request->fault = *fault;
    }
}

/* Until the lanes are closed, the server may write to buffers. */
static void end_all(void)
{
    close_lanes();
    bj_ballots_on_loss();
    for (int i = 0; i < BUCKETS; i++) {
        while (!TAILQ_EMPTY(&session.posted[i])) {
            end_request(TAILQ_FIRST(&session.posted[i]), &session.loss);
        }
    }
}

/* `cause` may lie in a lane, so it is copied first. */
static void end(const char *what_happened, const char *cause)
{
    bj_fault_set(&session.loss, BJ_FAULT_PEER_LOST, "the server at %s %s: %s", session.address, what_happened, cause);
    end_all();
}

void bj_session_abandon(const char *cause)
{
    if (bj_session_is_open()) {
        bj_fault_set(&session.loss, BJ_FAULT_PEER_LOST, "%s", cause);
        end_all();
    }
}

const char *bj_session_loss(void)
{
    return session.loss.cause;
}

/* Ends the session if there is none. */
static struct bj_session_request *find_request(uint32_t cookie)
{
    struct bj_session_request *request = TAILQ_FIRST(&session.posted[cookie % BUCKETS]);
    while (request != NULL && request->cookie != cookie) {
        request = TAILQ_NEXT(request, link);
    }
    if (request == NULL) {
        end("broke the protocol", "it ended a request that this rank has not posted");
    }
    return request;
}

/* Each lane brings a request's outcome behind its own data, so only the last copy ends it. No fault means success. */
static void on_outcome(uint32_t cookie, const struct bj_fault *fault)
{
    struct bj_session_request *request = find_request(cookie);
    if (request != NULL && ++request->notices == session.lane_count) {
        end_request(request, fault);
    }
}

static void on_rerouted(const struct bj_reply *reply)
{
    struct bj_session_request *request = find_request(reply->cookie);
    if (request != NULL) {
        request->route.direct = false;
        request->fault = reply->fault;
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
    } else if (reply.kind == BJ_REPLY_REROUTED) {
        on_rerouted(&reply);
    } else if (reply.kind == BJ_REPLY_BALLOT_RESULT) {
        bj_ballots_on_result(&reply);
    } else if (reply.kind == BJ_REPLY_SERVER_ADDRESS && session.awaits_endpoint) {
        session.awaits_endpoint = false;
        memcpy(session.endpoint, reply.endpoint, sizeof session.endpoint);
    } else if (reply.kind != BJ_REPLY_WELCOME || session.welcomes == session.lane_count || reply.server > INT32_MAX) {
        end("broke the protocol", "it sent a message that makes no sense here");
    } else if (reply.version != BJ_PROTOCOL_VERSION) {
        end("speaks another version of the protocol", "use the same release of Bluejay on hosts and servers");
    } else {
        session.server = (int)reply.server;
        session.has_direct_route |= reply.has_direct_route;
        session.has_ballots |= reply.has_ballots;
        session.has_collectives |= reply.has_collectives;
        session.welcomes++;
    }
}

/* It only compares, since an earlier event of the same poll may have closed the lane. */
static bool is_own(const struct bj_lane *lane)
{
    for (int i = 0; i < session.lane_count; i++) {
        if (session.lanes[i] == lane) {
            return true;
        }
    }
    return false;
}

static int poll_lanes(void)
{
    struct bj_event events[EVENTS_PER_POLL];
    int count = bj_session_is_open() ? bj_transport_poll(session.transport, events, EVENTS_PER_POLL) : 0;
    for (int i = 0; i < count && bj_session_is_open(); i++) {
        if (!is_own(events[i].lane)) {
            bj_data_lanes_on_event(&events[i]);
        } else if (events[i].kind == BJ_EVENT_IMMEDIATE) {
            on_outcome(events[i].value, NULL);
        } else if (events[i].kind == BJ_EVENT_MESSAGE) {
            on_message(events[i].data, events[i].value);
        } else if (events[i].kind == BJ_EVENT_LOST) {
            end("was lost", events[i].data);
        }
    }
    return count;
}

void bj_session_catch_up(void)
{
    while (poll_lanes() > 0) {
    }
}

struct bj_session_request *bj_session_poll(void)
{
    poll_lanes();
    struct bj_session_request *ended = TAILQ_FIRST(&session.ended);
    TAILQ_INIT(&session.ended);
    return ended;
}

bool bj_session_keeps_waiting(int64_t since_ns)
{
    if (bj_session_is_open() && bj_clock_ns() - since_ns > session.patience_ns) {
        end("was lost", "it did not answer within the peer time-out");
    }
    return bj_session_is_open();
}

static void await_server(void)
{
    if (poll_lanes() > 0) {
        return;
    }
    if (bj_clock_ns() < session.deadline_ns) {
        bj_transport_wait(session.transport, NAP_NS);
    } else {
        end("did not answer in time", "see that it is running, or raise BLUEJAY_CONNECT_TIMEOUT");
    }
}

static void send_on(struct bj_lane *lane, const uint8_t *message, size_t bytes)
{
    for (int64_t since_ns = 0; bj_session_is_open() && bj_lane_send(lane, message, (uint32_t)bytes) != 0;) {
        since_ns = since_ns != 0 ? since_ns : bj_clock_ns();
        if (bj_session_keeps_waiting(since_ns)) {
            await_server();
        }
    }
}

void bj_session_send(const uint8_t *message, size_t bytes)
{
    send_on(session.lanes[0], message, bytes);
}

static uint64_t fold_buffer(uint64_t digest, const struct bj_wire_buffer *buffer)
{
    digest = bj_hash(bj_hash(bj_hash(digest, buffer->address), buffer->length), buffer->piece_bytes);
    for (size_t i = 0; i < buffer->key_count; i++) {
        digest = bj_hash(digest, buffer->keys[i]);
    }
    return digest;
}

/* The blocks of a kept request never change. Its memory may have been registered anew, and so may its route. */
static bool is_repeat(const struct bj_session_request *request)
{
    uint64_t digest = bj_hash(request->route.direct, (uintptr_t)request->route.obstacle);
    digest = fold_buffer(fold_buffer(digest, request->send), request->receive) | 1;
    bool is_known = *request->kept == digest;
    *request->kept = digest;
    return is_known;
}

void bj_session_post(struct bj_session_request *request, uint64_t group)
{
    request->cookie = ++session.last_cookie;
    TAILQ_INSERT_TAIL(&session.posted[request->cookie % BUCKETS], request, link);
    if (!bj_session_is_open()) {
        end_request(request, &session.loss);
    } else if (request->fault.kind != BJ_FAULT_NONE) {
        bj_wire_bad_request(bj_session_send, request->cookie, group, &request->fault);
    } else if (request->terms.keep && is_repeat(request)) {
        bj_wire_repeat(bj_session_send, request->cookie, group);
    } else {
        bj_wire_request(bj_session_send, request->cookie, group, request->send, request->receive, request->route,
                        request->terms);
    }
}

void bj_session_vote(struct bj_ballot *ballot, int voters, const uint64_t *numbers, size_t count)
{
    bj_ballots_add(ballot);
    bj_wire_vote(bj_session_send, ballot->key, voters, numbers, count);
}

static void send_on_newest(const uint8_t *message, size_t bytes)
{
    send_on(session.lanes[session.welcomes], message, bytes);
}

static bool add_lane(const struct bj_settings *settings, int rank, int ranks, const char *endpoint,
                     struct bj_error *error)
{
    struct bj_lane **lane = &session.lanes[session.lane_count];
    if (bj_transport_connect(session.transport, endpoint, settings->connect_timeout_ms, lane, error) != 0) {
        close_lanes();
        return false;
    }
    session.deadline_ns = bj_clock_ns() + settings->connect_timeout_ms * (BJ_NS_PER_SECOND / 1000);
    if (session.lane_count++ == 0) {
        bj_wire_hello(send_on_newest, settings->secret, rank, ranks);
    } else {
        bj_wire_join(send_on_newest, settings->secret, rank, bj_lane_rail(*lane));
    }
    while (session.welcomes < session.lane_count) {
        await_server();
    }
    session.deadline_ns = NEVER;
    if (!bj_session_is_open()) {
        snprintf(error->text, sizeof error->text, "%s", session.loss.cause);
    }
    return bj_session_is_open();
}

int bj_session_open(const struct bj_settings *settings, int rank, int ranks, struct bj_error *error)
{
    if (settings->servers == NULL || *settings->secret == '\0') {
        snprintf(error->text, sizeof error->text, "%s is not set; start the program with bluejay run",
                 settings->servers == NULL ? "BLUEJAY_SERVERS" : "BLUEJAY_SECRET");
        return -1;
    }
    session.patience_ns =
        settings->policy.mode == BJ_MODE_AUTO ? settings->peer_timeout_ms * (BJ_NS_PER_SECOND / 1000) : NEVER;
    TAILQ_INIT(&session.ended);
    for (int i = 0; i < BUCKETS; i++) {
        TAILQ_INIT(&session.posted[i]);
    }
    bj_settings_deal(settings->servers, rank, ranks, session.address);
    const char *separator = strstr(session.address, "://");
    char provider[BJ_TEXT_BYTES];
    snprintf(provider, sizeof provider, "%.*s", (int)(separator - session.address), session.address);
    bool connected = (!bj_transport_traits(provider).needs_rdma_core || bj_verbs_load(error)) &&
                     bj_transport_open(provider, settings->peer_timeout_ms, &session.transport, error) == 0 &&
                     add_lane(settings, rank, ranks, separator + 3, error);
    for (size_t i = 0; connected && i < session.further_lanes.count; i++) {
        connected = add_lane(settings, rank, ranks, session.further_lanes.endpoints[i], error);
    }
    if (!connected) {
        return -1;
    }
    session.crosses_network = bj_lane_crosses_network(session.lanes[0]);
    session.connect_timeout_ms = settings->connect_timeout_ms;
    bj_data_lanes_start(session.transport, settings, rank);
    return session.server;
}

bool bj_session_has_direct_route(void)
{
    return session.has_direct_route;
}

bool bj_session_has_ballots(void)
{
    return session.has_ballots;
}

bool bj_session_has_collectives(void)
{
    return session.has_collectives;
}

bool bj_session_crosses_network(void)
{
    return session.crosses_network;
}

/* Returns NULL if the session ends first. */
static struct bj_data_lane *open_data_lane(uint32_t server)
{
    session.awaits_endpoint = true;
    bj_wire_find_server(bj_session_send, server);
    for (int64_t since_ns = bj_clock_ns(); session.awaits_endpoint && bj_session_keeps_waiting(since_ns);) {
        await_server();
    }
    if (!bj_session_is_open()) {
        return NULL;
    }
    struct bj_data_lane *data_lane = bj_data_lanes_open(server, session.endpoint);
    int64_t deadline_ns = bj_clock_ns() + session.connect_timeout_ms * (BJ_NS_PER_SECOND / 1000);
    while (data_lane->lane != NULL && !data_lane->welcomed) {
        if (bj_clock_ns() < deadline_ns) {
            await_server();
        } else {
            bj_data_lane_fail(data_lane, "it did not answer in time");
        }
    }
    return data_lane;
}

const char *bj_session_open_data_lanes(const uint32_t *servers, int count)
{
    /* Each node begins with the next one, so that no server is asked by all at once. */
    int own = 0;
    while (own < count && servers[own] != (uint32_t)session.server) {
        own++;
    }
    for (int step = 1; step < count; step++) {
        uint32_t server = servers[(own + step) % count];
        struct bj_data_lane *data_lane = bj_data_lanes_find(server);
        data_lane = data_lane != NULL ? data_lane : open_data_lane(server);
        if (data_lane == NULL || data_lane->lane == NULL) {
            return data_lane == NULL ? session.loss.cause : data_lane->obstacle.cause;
        }
    }
    return NULL;
}

struct bj_transport *bj_session_transport(void)
{
    return session.transport;
}

void bj_session_leave(void)
{
    session.deadline_ns = bj_clock_ns() + GOODBYE_TIMEOUT_NS;
    bj_wire_goodbye(bj_session_send);
    while (bj_session_is_open()) {
        await_server();
    }
}

void bj_session_close(void)
{
    if (session.transport != NULL) {
        bj_transport_close(session.transport);
        session.transport = NULL;
        session.lane_count = 0;
        bj_data_lanes_free();
    }
}
