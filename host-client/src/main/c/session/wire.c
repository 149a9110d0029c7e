#include "session/wire.h"

#include "base.h"
#include "host.pb-c.h"

#include <stdio.h>
#include <stdlib.h>

/* Leaves room for the tags and lengths around it. */
#define FRAGMENT_DATA_BYTES (BJ_MESSAGE_BYTES - 8)

_Static_assert((int)BLUEJAY_BROADCAST == (int)BLUEJAY__COLLECTIVE__COLLECTIVE_BROADCAST &&
                   (int)BLUEJAY_ALLGATHER == (int)BLUEJAY__COLLECTIVE__COLLECTIVE_ALLGATHER,
               "bluejay.h numbers collectives as the wire does");

/* The bodies are a union of pointers, so any member of it sets all. */
static Bluejay__HostMessage message_of(Bluejay__HostMessage__BodyCase kind, void *body)
{
    Bluejay__HostMessage message = BLUEJAY__HOST_MESSAGE__INIT;
    message.body_case = kind;
    message.hello = body;
    return message;
}

static void emit_whole(bj_wire_sink *sink, const Bluejay__HostMessage *message)
{
    uint8_t encoded[BJ_MESSAGE_BYTES];
    sink(encoded, bluejay__host_message__pack(message, encoded));
}

static void emit_fragments(bj_wire_sink *sink, const Bluejay__HostMessage *message, size_t bytes)
{
    uint8_t *encoded = bj_allocate(bytes, 1);
    bluejay__host_message__pack(message, encoded);
    Bluejay__Fragment fragment = BLUEJAY__FRAGMENT__INIT;
    Bluejay__HostMessage envelope = message_of(BLUEJAY__HOST_MESSAGE__BODY_FRAGMENT, &fragment);
    for (size_t offset = 0; offset < bytes; offset += FRAGMENT_DATA_BYTES) {
        fragment.last = bytes - offset <= FRAGMENT_DATA_BYTES;
        fragment.data.data = encoded + offset;
        fragment.data.len = fragment.last ? bytes - offset : FRAGMENT_DATA_BYTES;
        emit_whole(sink, &envelope);
    }
    free(encoded);
}

static void emit(bj_wire_sink *sink, Bluejay__HostMessage__BodyCase kind, void *body)
{
    Bluejay__HostMessage message = message_of(kind, body);
    size_t bytes = bluejay__host_message__get_packed_size(&message);
    if (bytes <= BJ_MESSAGE_BYTES) {
        emit_whole(sink, &message);
    } else {
        emit_fragments(sink, &message, bytes);
    }
}

void bj_wire_hello(bj_wire_sink *sink, const char *secret, uint32_t rank, uint32_t ranks)
{
    Bluejay__Hello hello = BLUEJAY__HELLO__INIT;
    hello.version = BJ_PROTOCOL_VERSION;
    hello.secret = (char *)secret;
    hello.rank = rank;
    hello.ranks = ranks;
    emit(sink, BLUEJAY__HOST_MESSAGE__BODY_HELLO, &hello);
}

void bj_wire_join(bj_wire_sink *sink, const char *secret, uint32_t rank, uint32_t rail)
{
    Bluejay__Join join = BLUEJAY__JOIN__INIT;
    join.secret = (char *)secret;
    join.rank = rank;
    join.rail = rail;
    emit(sink, BLUEJAY__HOST_MESSAGE__BODY_JOIN, &join);
}

void bj_wire_find_server(bj_wire_sink *sink, uint32_t server)
{
    Bluejay__FindServer find_server = BLUEJAY__FIND_SERVER__INIT;
    find_server.server = server;
    emit(sink, BLUEJAY__HOST_MESSAGE__BODY_FIND_SERVER, &find_server);
}

void bj_wire_open_data_lane(bj_wire_sink *sink, const char *secret, uint32_t rank, uint32_t rail, uint32_t server)
{
    Bluejay__OpenDataLane open = BLUEJAY__OPEN_DATA_LANE__INIT;
    open.secret = (char *)secret;
    open.rank = rank;
    open.rail = rail;
    open.server = server;
    emit(sink, BLUEJAY__HOST_MESSAGE__BODY_OPEN_DATA_LANE, &open);
}

void bj_wire_open_group(bj_wire_sink *sink, uint64_t group, size_t members, const uint32_t *ranks,
                        const uint32_t *servers)
{
    Bluejay__OpenGroup open_group = BLUEJAY__OPEN_GROUP__INIT;
    open_group.group = group;
    open_group.n_ranks = members;
    open_group.ranks = (uint32_t *)ranks;
    open_group.n_servers = members;
    open_group.servers = (uint32_t *)servers;
    emit(sink, BLUEJAY__HOST_MESSAGE__BODY_OPEN_GROUP, &open_group);
}

static Bluejay__Buffer buffer_of(const struct bj_wire_buffer *side)
{
    Bluejay__Buffer buffer = BLUEJAY__BUFFER__INIT;
    buffer.address = side->address;
    buffer.length = side->length;
    if (side->key_count > 0) {
        buffer.key = side->keys[0];
        buffer.n_more_keys = side->key_count - 1;
        buffer.more_keys = side->keys + 1;
    }
    buffer.piece_bytes = side->piece_bytes;
    buffer.datatype = BLUEJAY__DATATYPE__DATATYPE_BYTE;
    buffer.count = side->count;
    buffer.n_counts = side->table_length;
    buffer.counts = side->counts;
    buffer.n_displacements = side->table_length;
    buffer.displacements = side->displacements;
    return buffer;
}

void bj_wire_request(bj_wire_sink *sink, uint32_t cookie, uint64_t group, const struct bj_wire_buffer *send,
                     const struct bj_wire_buffer *receive, struct bj_wire_route route, struct bj_wire_terms terms)
{
    Bluejay__Buffer buffers[] = {buffer_of(send), buffer_of(receive)};
    Bluejay__Request request = BLUEJAY__REQUEST__INIT;
    request.cookie = cookie;
    request.group = group;
    request.send = &buffers[0];
    request.receive = &buffers[1];
    request.collective = (Bluejay__Collective)terms.collective;
    request.root = terms.root;
    request.keep = terms.keep;
    request.direct = route.direct;
    request.recoverable = route.recoverable;
    if (route.obstacle != NULL) {
        request.obstacle = (char *)route.obstacle;
    }
    if (send->table_length + receive->table_length == 0 &&
        send->key_count + receive->key_count <= (size_t)2 * BJ_RAILS) {
        /* So few numbers always fit, with an obstacle too, and measuring them costs as much as encoding. */
        Bluejay__HostMessage message = message_of(BLUEJAY__HOST_MESSAGE__BODY_REQUEST, &request);
        emit_whole(sink, &message);
    } else {
        emit(sink, BLUEJAY__HOST_MESSAGE__BODY_REQUEST, &request);
    }
}

void bj_wire_repeat(bj_wire_sink *sink, uint32_t cookie, uint64_t group)
{
    Bluejay__Repeat repeat = BLUEJAY__REPEAT__INIT;
    repeat.cookie = cookie;
    repeat.group = group;
    Bluejay__HostMessage message = message_of(BLUEJAY__HOST_MESSAGE__BODY_REPEAT, &repeat);
    emit_whole(sink, &message);
}

void bj_wire_bad_request(bj_wire_sink *sink, uint32_t cookie, uint64_t group, const struct bj_fault *fault)
{
    Bluejay__Fault encoded = BLUEJAY__FAULT__INIT;
    encoded.kind = (Bluejay__Fault__Kind)fault->kind;
    encoded.cause = (char *)fault->cause;
    Bluejay__Request request = BLUEJAY__REQUEST__INIT;
    request.cookie = cookie;
    request.group = group;
    request.fault = &encoded;
    emit(sink, BLUEJAY__HOST_MESSAGE__BODY_REQUEST, &request);
}

void bj_wire_close_group(bj_wire_sink *sink, uint64_t group)
{
    Bluejay__CloseGroup close_group = BLUEJAY__CLOSE_GROUP__INIT;
    close_group.group = group;
    emit(sink, BLUEJAY__HOST_MESSAGE__BODY_CLOSE_GROUP, &close_group);
}

void bj_wire_vote(bj_wire_sink *sink, uint64_t ballot, uint32_t voters, const uint64_t *numbers, size_t count)
{
    Bluejay__Vote vote = BLUEJAY__VOTE__INIT;
    vote.ballot = ballot;
    vote.voters = voters;
    vote.n_numbers = count;
    vote.numbers = (uint64_t *)numbers;
    emit(sink, BLUEJAY__HOST_MESSAGE__BODY_VOTE, &vote);
}

void bj_wire_close_ballot(bj_wire_sink *sink, uint64_t ballot)
{
    Bluejay__CloseBallot close_ballot = BLUEJAY__CLOSE_BALLOT__INIT;
    close_ballot.ballot = ballot;
    emit(sink, BLUEJAY__HOST_MESSAGE__BODY_CLOSE_BALLOT, &close_ballot);
}

void bj_wire_goodbye(bj_wire_sink *sink)
{
    Bluejay__Goodbye goodbye = BLUEJAY__GOODBYE__INIT;
    emit(sink, BLUEJAY__HOST_MESSAGE__BODY_GOODBYE, &goodbye);
}

/* A kind from a later version is still a failure. */
static enum bj_fault_kind kind_of(const Bluejay__Fault *fault)
{
    int kind = (int)fault->kind;
    return kind > BJ_FAULT_NONE && kind < BJ_FAULT_KINDS ? (enum bj_fault_kind)kind : BJ_FAULT_PEER_LOST;
}

static void copy_lanes(const Bluejay__Welcome *welcome, struct bj_further_lanes *lanes)
{
    lanes->count = welcome->n_further_lanes;
    for (size_t i = 0; i < lanes->count; i++) {
        snprintf(lanes->endpoints[i], sizeof lanes->endpoints[i], "%s", welcome->further_lanes[i]);
    }
}

static void copy_result(const Bluejay__BallotResult *result, struct bj_reply *reply)
{
    reply->kind = BJ_REPLY_BALLOT_RESULT;
    reply->ballot = result->ballot;
    reply->complete = result->complete;
    for (size_t i = 0; i < result->n_sums && i < BJ_BALLOT_NUMBERS; i++) {
        reply->sums[i] = result->sums[i];
    }
}

void bj_wire_decode(const void *message, size_t bytes, struct bj_reply *reply, struct bj_further_lanes *lanes)
{
    *reply = (struct bj_reply){.kind = BJ_REPLY_GARBAGE};
    Bluejay__ServerMessage *decoded = bluejay__server_message__unpack(NULL, bytes, message);
    if (decoded == NULL) {
        return;
    }
    if (decoded->body_case == BLUEJAY__SERVER_MESSAGE__BODY_WELCOME && decoded->welcome->n_further_lanes < BJ_LANES) {
        reply->kind = BJ_REPLY_WELCOME;
        reply->version = decoded->welcome->version;
        reply->server = decoded->welcome->server;
        reply->has_direct_route = decoded->welcome->has_direct_route;
        reply->has_ballots = decoded->welcome->has_ballots;
        reply->has_collectives = decoded->welcome->has_collectives;
        if (lanes != NULL) {
            copy_lanes(decoded->welcome, lanes);
        }
    } else if (decoded->body_case == BLUEJAY__SERVER_MESSAGE__BODY_FAILURE && decoded->failure->fault != NULL) {
        reply->kind = BJ_REPLY_FAILURE;
        reply->cookie = decoded->failure->cookie;
        bj_fault_set(&reply->fault, kind_of(decoded->failure->fault), "%s", decoded->failure->fault->cause);
    } else if (decoded->body_case == BLUEJAY__SERVER_MESSAGE__BODY_REFUSAL) {
        reply->kind = BJ_REPLY_REFUSAL;
        bj_fault_set(&reply->fault, BJ_FAULT_PEER_LOST, "%s", decoded->refusal->cause);
    } else if (decoded->body_case == BLUEJAY__SERVER_MESSAGE__BODY_REROUTED) {
        reply->kind = BJ_REPLY_REROUTED;
        reply->cookie = decoded->rerouted->cookie;
        bj_fault_set(&reply->fault, BJ_FAULT_NONE, "since %s", decoded->rerouted->cause);
    } else if (decoded->body_case == BLUEJAY__SERVER_MESSAGE__BODY_SERVER_ADDRESS) {
        reply->kind = BJ_REPLY_SERVER_ADDRESS;
        snprintf(reply->endpoint, sizeof reply->endpoint, "%s", decoded->server_address->endpoint);
    } else if (decoded->body_case == BLUEJAY__SERVER_MESSAGE__BODY_BALLOT_RESULT) {
        copy_result(decoded->ballot_result, reply);
    }
    bluejay__server_message__free_unpacked(decoded, NULL);
}
