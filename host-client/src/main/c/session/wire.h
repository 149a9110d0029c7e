/* The messages of host.proto as bytes. Nothing else sees the generated code. */
#ifndef BJ_WIRE_H
#define BJ_WIRE_H

#include "bluejay.h"
#include "fault.h"

#include <stddef.h>
#include <stdint.h>

#define BJ_PROTOCOL_VERSION 1
#define BJ_LANES 16
#define BJ_BALLOT_NUMBERS 16

/* Takes an encoded message, or each of its fragments in order. Either fits a lane. */
typedef void bj_wire_sink(const uint8_t *message, size_t bytes);

/* One side of a request, in bytes. */
struct bj_wire_buffer {
    uint64_t address;
    uint64_t length;
    uint64_t count;          /* of each block, if there are no tables */
    size_t table_length;     /* 0, or the number of members */
    uint64_t *counts;        /* of each member's block */
    uint64_t *displacements; /* from `address` */
    size_t key_count;        /* 0 for a buffer with no bytes */
    uint64_t *keys;          /* as in struct bj_region, but only those of the buffer's own pieces */
    uint64_t piece_bytes;
};

/* What a request says of its route. With neither, it asks for the staged one. */
struct bj_wire_route {
    bool direct;
    const char *obstacle; /* or NULL */
    bool recoverable;     /* on either route */
};

/* What a request asks for, apart from its buffers. */
struct bj_wire_terms {
    enum bluejay_collective collective;
    int root;
    bool keep;
};

void bj_wire_hello(bj_wire_sink *sink, const char *secret, uint32_t rank, uint32_t ranks);
void bj_wire_join(bj_wire_sink *sink, const char *secret, uint32_t rank, uint32_t rail);
void bj_wire_find_server(bj_wire_sink *sink, uint32_t server);
void bj_wire_open_data_lane(bj_wire_sink *sink, const char *secret, uint32_t rank, uint32_t rail, uint32_t server);
void bj_wire_open_group(bj_wire_sink *sink, uint64_t group, size_t members, const uint32_t *ranks,
                        const uint32_t *servers);
void bj_wire_request(bj_wire_sink *sink, uint32_t cookie, uint64_t group, const struct bj_wire_buffer *send,
                     const struct bj_wire_buffer *receive, struct bj_wire_route route, struct bj_wire_terms terms);
void bj_wire_repeat(bj_wire_sink *sink, uint32_t cookie, uint64_t group);
void bj_wire_bad_request(bj_wire_sink *sink, uint32_t cookie, uint64_t group, const struct bj_fault *fault);
void bj_wire_close_group(bj_wire_sink *sink, uint64_t group);
void bj_wire_vote(bj_wire_sink *sink, uint64_t ballot, uint32_t voters, const uint64_t *numbers, size_t count);
void bj_wire_close_ballot(bj_wire_sink *sink, uint64_t ballot);
void bj_wire_goodbye(bj_wire_sink *sink);

enum bj_reply_kind {
    BJ_REPLY_GARBAGE,
    BJ_REPLY_WELCOME,        /* with version, server, and what it has */
    BJ_REPLY_FAILURE,        /* with cookie and fault */
    BJ_REPLY_REFUSAL,        /* with the cause in fault */
    BJ_REPLY_REROUTED,       /* with cookie, and the cause in fault */
    BJ_REPLY_SERVER_ADDRESS, /* with endpoint */
    BJ_REPLY_BALLOT_RESULT,  /* with ballot, complete and sums */
};

struct bj_reply {
    enum bj_reply_kind kind;
    uint32_t version;
    uint32_t server;
    uint32_t cookie;
    bool has_direct_route;
    bool has_ballots;
    bool has_collectives;
    bool complete;
    uint64_t ballot;
    uint64_t sums[BJ_BALLOT_NUMBERS];
    struct bj_fault fault;
    char endpoint[BJ_TEXT_BYTES];
};

/* The endpoints of the lanes that a welcome asks for. */
struct bj_further_lanes {
    size_t count;
    char endpoints[BJ_LANES - 1][BJ_TEXT_BYTES];
};

/* Fills `lanes` only for a welcome, and only if it is not NULL. */
void bj_wire_decode(const void *message, size_t bytes, struct bj_reply *reply, struct bj_further_lanes *lanes);

#endif
