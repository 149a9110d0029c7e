/*
 * One rank's part of a collective call whose result is checked. A case describes it, changes what it is about, and then
 * either runs it or takes it through prepare, post, wait and finish. It may be run again, with new data.
 * Once exchange_init has made it persistent, each post is a start, and its buffers stay until exchange_free.
 */
#ifndef EXCHANGE_H
#define EXCHANGE_H

#include "buffer.h"
#include "calls.h"
#include "check.h"

struct exchange {
    MPI_Comm comm;
    enum call call;
    int rank;
    int peers;
    int root;
    bool in_place; /* as a broadcast always is */
    bool is_persistent;
    int spare_count; /* MPI is told to expect so many more in the first block than come */
    bool null_buffers;
    bool has_large_counts;
    bool stays_on_host;    /* otherwise a call that is not offloaded fails the case */
    bool takes_either_way; /* then the post sets `stays_on_host` */
    struct buffer send;    /* unused in place */
    struct buffer receive;
    uint64_t salt; /* makes the data differ from that of every other call */
    struct arguments *arguments;
    MPI_Request request;
};

/* The number of elements in the block from one rank to another. An allgather asks only about those to rank 0. */
typedef int block_count(int from, int to);

struct exchange exchange_even(MPI_Comm comm, enum call call, int count, const struct layout *layout);
struct exchange exchange_uneven(MPI_Comm comm, enum call call, block_count *count, const struct layout *layout);

/* Makes the persistent request, and frees it. The first is collective. */
void exchange_init(struct exchange *exchange);
void exchange_free(struct exchange *exchange);

/* Prepares, posts, waits and finishes. */
void exchange_run(struct exchange *exchange);

/* Fills the buffers. It is collective and blocks, unlike the rest. */
void exchange_prepare(struct exchange *exchange);

/* The same with no communication, for members that agree on a salt already. */
void exchange_fill(struct exchange *exchange, uint64_t salt);

void exchange_post(struct exchange *exchange);
void exchange_wait(struct exchange *exchange);

/* Posts, and returns MPI's error code instead of checking it. */
int exchange_try_post(struct exchange *exchange);

/* Posts and waits, and returns MPI's error code instead of checking it. */
int exchange_try(struct exchange *exchange);

/* Overwrites and frees the arrays of counts, displacements and types. */
void exchange_drop_arguments(struct exchange *exchange);

/* Looks at the receive buffer only, and calls nothing. */
bool exchange_has_arrived(const struct exchange *exchange);

/* Checks that all blocks are right and nothing else has changed, and frees what prepare allocated. */
void exchange_finish(struct exchange *exchange);

/* The same for a call that failed, whose received blocks may hold anything. */
void exchange_finish_failed(struct exchange *exchange);

/* How many exchanges of this process were offloaded and finished. */
long exchanges_offloaded(enum bluejay_collective collective);

#endif
