#include "exchange.h"

#include "errors.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* They differ, so that a gap that is copied shows. */
enum {
    SEND_FILLER = 0x5A,
    RECEIVE_FILLER = 0xA5,
};

struct tables {
    int counts[MAX_PEERS];
    int displacements[MAX_PEERS];
    MPI_Datatype types[MAX_PEERS];
    MPI_Count large_counts[MAX_PEERS];
    MPI_Aint large_displacements[MAX_PEERS];
};

struct arguments {
    struct tables send;
    struct tables receive;
};

static atomic_long offloaded[COLLECTIVES];

static bool is_intercommunicator(MPI_Comm comm)
{
    int inter;
    PMPI_Comm_test_inter(comm, &inter);
    return inter;
}

struct exchange exchange_even(MPI_Comm comm, enum call call, int count, const struct layout *layout)
{
    struct exchange exchange = {.comm = comm, .call = call, .request = MPI_REQUEST_NULL};
    PMPI_Comm_rank(comm, &exchange.rank);
    (is_intercommunicator(comm) ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &exchange.peers);
    REQUIRE(exchange.peers <= MAX_PEERS);
    exchange.send.peers = exchange.peers;
    for (int peer = 0; peer < exchange.peers; peer++) {
        exchange.send.order[peer] = peer;
    }
    buffer_set_blocks(&exchange.send, count, layout);
    exchange.receive = exchange.send;
    exchange.send.filler = SEND_FILLER;
    exchange.receive.filler = RECEIVE_FILLER;
    exchange.in_place = call == IBCAST;
    exchange.send.peers = call < ALLTOALLS ? exchange.peers : 1;
    exchange.receive.peers = call != IBCAST ? exchange.peers : 1;
    return exchange;
}

struct exchange exchange_uneven(MPI_Comm comm, enum call call, block_count *count, const struct layout *layout)
{
    struct exchange exchange = exchange_even(comm, call, 0, layout);
    for (int peer = 0; peer < exchange.peers; peer++) {
        exchange.send.block[peer].count = count(exchange.rank, call < ALLTOALLS ? peer : 0);
        exchange.receive.block[peer].count = count(peer, call < ALLTOALLS ? exchange.rank : 0);
    }
    return exchange;
}

/* Streams start far enough apart that no two overlap. */
static uint64_t seed_of(const struct exchange *exchange, int from, int to)
{
    from = exchange->call == IBCAST ? exchange->root : from;
    to = exchange->call < ALLTOALLS ? to : 0;
    return ((exchange->salt * MAX_PEERS + (uint64_t)from) * MAX_PEERS + (uint64_t)to) << 33;
}

static uint64_t agree_on_salt(MPI_Comm comm)
{
    static atomic_uint_fast64_t drawn;
    uint64_t salt = drawn++ * MAX_PEERS + (uint64_t)world_rank();
    PMPI_Allreduce(MPI_IN_PLACE, &salt, 1, MPI_UINT64_T, MPI_MAX, is_intercommunicator(comm) ? MPI_COMM_WORLD : comm);
    return salt;
}

void exchange_prepare(struct exchange *exchange)
{
    exchange_fill(exchange, agree_on_salt(exchange->comm));
}

static void arrange(struct exchange *exchange)
{
    buffer_arrange(&exchange->receive);
    if (!exchange->in_place) {
        buffer_arrange(&exchange->send);
    }
}

void exchange_fill(struct exchange *exchange, uint64_t salt)
{
    exchange->salt = salt;
    arrange(exchange);
    buffer_clear(&exchange->receive);
    if (!exchange->in_place) {
        buffer_clear(&exchange->send);
    }
    const struct buffer *source = exchange->in_place ? &exchange->receive : &exchange->send;
    bool sends = exchange->call != IBCAST || exchange->rank == exchange->root;
    bool has_own_place = exchange->in_place && call_collective(exchange->call) == BLUEJAY_ALLGATHER;
    for (int peer = 0; sends && peer < exchange->send.peers; peer++) {
        buffer_write_block(source, has_own_place ? exchange->rank : peer, seed_of(exchange, exchange->rank, peer));
    }
}

static struct operand describe(const struct exchange *exchange, const struct buffer *buffer, struct tables *tables)
{
    bool in_bytes = exchange->call == IALLTOALLW || exchange->call == ALLTOALLW;
    for (int peer = 0; peer < buffer->peers; peer++) {
        const struct layout *layout = buffer->block[peer].layout;
        ptrdiff_t unit = in_bytes || layout->extent == 0 ? 1 : layout->extent;
        tables->counts[peer] = buffer->block[peer].count;
        tables->displacements[peer] = (int)(buffer_displacement(buffer, peer) / unit);
        tables->types[peer] = layout->type;
        tables->large_counts[peer] = tables->counts[peer];
        tables->large_displacements[peer] = tables->displacements[peer];
    }
    return (struct operand){
        .address = exchange->null_buffers ? NULL : buffer_address(buffer),
        .count = tables->counts[0],
        .type = tables->types[0],
        .counts = tables->counts,
        .displacements = tables->displacements,
        .types = tables->types,
        .large_counts = tables->large_counts,
        .large_displacements = tables->large_displacements,
    };
}

static struct operands describe_operands(struct exchange *exchange)
{
    exchange->arguments = calloc(1, sizeof *exchange->arguments);
    REQUIRE(exchange->arguments != NULL);
    struct operand send = {.address = MPI_IN_PLACE, .type = MPI_DATATYPE_NULL};
    if (!exchange->in_place) {
        send = describe(exchange, &exchange->send, &exchange->arguments->send);
    }
    struct operand receive = describe(exchange, &exchange->receive, &exchange->arguments->receive);
    receive.count += exchange->spare_count;
    exchange->arguments->receive.counts[0] += exchange->spare_count;
    return (struct operands){send, receive, exchange->root, exchange->comm, exchange->has_large_counts};
}

static void check_success(const struct exchange *exchange, int code)
{
    CHECK(code == MPI_SUCCESS, "%s failed: %s", call_name(exchange->call), error_text(code).text);
}

void exchange_init(struct exchange *exchange)
{
    exchange->is_persistent = true;
    arrange(exchange);
    check_success(exchange, call_init(exchange->call, describe_operands(exchange), &exchange->request));
}

static void release(struct exchange *exchange)
{
    exchange_drop_arguments(exchange);
    buffer_release(&exchange->send);
    buffer_release(&exchange->receive);
}

void exchange_free(struct exchange *exchange)
{
    if (exchange->is_persistent) {
        check_success(exchange, MPI_Request_free(&exchange->request));
        CHECK(exchange->request == MPI_REQUEST_NULL, "MPI_Request_free left its handle");
        release(exchange);
        exchange->is_persistent = false;
    }
}

static uint64_t calls_taken(enum bluejay_collective collective)
{
    return bluejay_collective_counter(collective, BLUEJAY_COUNTER_OFFLOADED) +
           bluejay_collective_counter(collective, BLUEJAY_COUNTER_FAILED);
}

int exchange_try_post(struct exchange *exchange)
{
    enum bluejay_collective collective = call_collective(exchange->call);
    uint64_t taken_before = calls_taken(collective);
    int code = exchange->is_persistent ? MPI_Start(&exchange->request)
                                       : call_make(exchange->call, describe_operands(exchange), &exchange->request);
    bool is_taken =
        collective == BLUEJAY_ALLTOALL ? bluejay_last_call_offloaded() : calls_taken(collective) > taken_before;
    if (exchange->takes_either_way) {
        exchange->stays_on_host = !is_taken;
    }
    CHECK(is_taken == !exchange->stays_on_host, "%s was %s", call_name(exchange->call),
          exchange->stays_on_host ? "offloaded" : "not offloaded");
    return code;
}

void exchange_post(struct exchange *exchange)
{
    check_success(exchange, exchange_try_post(exchange));
}

void exchange_wait(struct exchange *exchange)
{
    check_success(exchange, MPI_Wait(&exchange->request, MPI_STATUS_IGNORE));
}

int exchange_try(struct exchange *exchange)
{
    int code = exchange_try_post(exchange);
    return code != MPI_SUCCESS ? code : MPI_Wait(&exchange->request, MPI_STATUS_IGNORE);
}

void exchange_drop_arguments(struct exchange *exchange)
{
    if (exchange->arguments != NULL) {
        explicit_bzero(exchange->arguments, sizeof *exchange->arguments);
        free(exchange->arguments);
        exchange->arguments = NULL;
    }
}

static size_t count_wrong_bytes_from(const struct exchange *exchange, int peer)
{
    return buffer_count_wrong_bytes(&exchange->receive, peer, seed_of(exchange, peer, exchange->rank));
}

bool exchange_has_arrived(const struct exchange *exchange)
{
    size_t wrong = 0;
    for (int peer = 0; peer < exchange->receive.peers; peer++) {
        wrong += count_wrong_bytes_from(exchange, peer);
    }
    return wrong == 0;
}

void exchange_finish_failed(struct exchange *exchange)
{
    const char *name = call_name(exchange->call);
    size_t stray = buffer_count_stray_bytes(&exchange->receive);
    CHECK(stray == 0, "%s wrote %zu bytes outside the blocks", name, stray);
    for (int peer = 0; peer < exchange->send.peers && !exchange->in_place; peer++) {
        size_t changed = buffer_count_wrong_bytes(&exchange->send, peer, seed_of(exchange, exchange->rank, peer));
        CHECK(changed == 0, "%s changed %zu bytes of the block for rank %d", name, changed, peer);
    }
    if (!exchange->is_persistent) {
        release(exchange);
    }
}

void exchange_finish(struct exchange *exchange)
{
    for (int peer = 0; peer < exchange->receive.peers; peer++) {
        size_t wrong = count_wrong_bytes_from(exchange, peer);
        const struct block *block = &exchange->receive.block[peer];
        CHECK(wrong == 0, "%s%s%s on %d ranks: %zu of the %zu bytes of block %d are wrong",
              exchange->is_persistent ? "a persistent " : "", call_name(exchange->call),
              exchange->in_place ? " in place" : "", exchange->peers, wrong, block->count * block->layout->bytes, peer);
    }
    offloaded[call_collective(exchange->call)] += !exchange->stays_on_host;
    exchange_finish_failed(exchange);
}

void exchange_run(struct exchange *exchange)
{
    exchange_prepare(exchange);
    exchange_post(exchange);
    exchange_wait(exchange);
    exchange_finish(exchange);
}

long exchanges_offloaded(enum bluejay_collective collective)
{
    return offloaded[collective];
}
