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

/* One side of a call, in all of its forms. */
struct operand {
    void *address;
    int count;
    MPI_Datatype type;
    const int *counts;
    const int *displacements;
    const MPI_Datatype *types;
    const MPI_Count *large_counts;
    const MPI_Aint *large_displacements;
};

static atomic_long offloaded;

bool call_is_even(enum call call)
{
    return call == IALLTOALL || call == ALLTOALL;
}

bool call_blocks(enum call call)
{
    return call >= ALLTOALL;
}

const char *call_name(enum call call)
{
    static const char *const names[CALLS] = {"MPI_Ialltoall", "MPI_Ialltoallv", "MPI_Ialltoallw",
                                             "MPI_Alltoall",  "MPI_Alltoallv",  "MPI_Alltoallw"};
    return names[call];
}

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
    return exchange;
}

struct exchange exchange_uneven(MPI_Comm comm, enum call call, block_count *count, const struct layout *layout)
{
    struct exchange exchange = exchange_even(comm, call, 0, layout);
    for (int peer = 0; peer < exchange.peers; peer++) {
        exchange.send.block[peer].count = count(exchange.rank, peer);
        exchange.receive.block[peer].count = count(peer, exchange.rank);
    }
    return exchange;
}

/* Streams start far enough apart that no two overlap. */
static uint64_t seed_of(const struct exchange *exchange, int from, int to)
{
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

void exchange_fill(struct exchange *exchange, uint64_t salt)
{
    exchange->salt = salt;
    buffer_arrange(&exchange->receive);
    buffer_clear(&exchange->receive);
    if (!exchange->in_place) {
        buffer_arrange(&exchange->send);
        buffer_clear(&exchange->send);
    }
    const struct buffer *source = exchange->in_place ? &exchange->receive : &exchange->send;
    for (int peer = 0; peer < exchange->peers; peer++) {
        buffer_write_block(source, peer, seed_of(exchange, exchange->rank, peer));
    }
}

static struct operand describe(const struct exchange *exchange, const struct buffer *buffer, struct tables *tables)
{
    bool in_bytes = exchange->call == IALLTOALLW || exchange->call == ALLTOALLW;
    for (int peer = 0; peer < exchange->peers; peer++) {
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

#define DEFINE_CALLER(name, suffix, COUNTS, DISPLACEMENTS)                                                             \
    static int name(enum call call, struct operand s, struct operand r, MPI_Comm comm, MPI_Request *request)           \
    {                                                                                                                  \
        switch (call) {                                                                                                \
        case IALLTOALL:                                                                                                \
            return MPI_Ialltoall##suffix(s.address, s.count, s.type, r.address, r.count, r.type, comm, request);       \
        case IALLTOALLV:                                                                                               \
            return MPI_Ialltoallv##suffix(s.address, s.COUNTS, s.DISPLACEMENTS, s.type, r.address, r.COUNTS,           \
                                          r.DISPLACEMENTS, r.type, comm, request);                                     \
        case IALLTOALLW:                                                                                               \
            return MPI_Ialltoallw##suffix(s.address, s.COUNTS, s.DISPLACEMENTS, s.types, r.address, r.COUNTS,          \
                                          r.DISPLACEMENTS, r.types, comm, request);                                    \
        case ALLTOALL:                                                                                                 \
            return MPI_Alltoall##suffix(s.address, s.count, s.type, r.address, r.count, r.type, comm);                 \
        case ALLTOALLV:                                                                                                \
            return MPI_Alltoallv##suffix(s.address, s.COUNTS, s.DISPLACEMENTS, s.type, r.address, r.COUNTS,            \
                                         r.DISPLACEMENTS, r.type, comm);                                               \
        default:                                                                                                       \
            return MPI_Alltoallw##suffix(s.address, s.COUNTS, s.DISPLACEMENTS, s.types, r.address, r.COUNTS,           \
                                         r.DISPLACEMENTS, r.types, comm);                                              \
        }                                                                                                              \
    }

DEFINE_CALLER(call_mpi, , counts, displacements)
#if MPI_VERSION >= 4 && defined(MPICH_NAME)
DEFINE_CALLER(call_large_mpi, _c, large_counts, large_displacements)
#else
static __typeof__(call_mpi) *call_large_mpi;
#endif

int exchange_try_post(struct exchange *exchange)
{
    exchange->arguments = calloc(1, sizeof *exchange->arguments);
    REQUIRE(exchange->arguments != NULL);
    struct operand send = {.address = MPI_IN_PLACE, .type = MPI_DATATYPE_NULL};
    if (!exchange->in_place) {
        send = describe(exchange, &exchange->send, &exchange->arguments->send);
    }
    struct operand receive = describe(exchange, &exchange->receive, &exchange->arguments->receive);
    int code = (exchange->has_large_counts ? call_large_mpi : call_mpi)(exchange->call, send, receive, exchange->comm,
                                                                        &exchange->request);
    if (exchange->takes_either_way) {
        exchange->stays_on_host = !bluejay_last_call_offloaded();
    }
    CHECK(bluejay_last_call_offloaded() == !exchange->stays_on_host, "%s was %s", call_name(exchange->call),
          exchange->stays_on_host ? "offloaded" : "not offloaded");
    return code;
}

static void check_success(const struct exchange *exchange, int code)
{
    CHECK(code == MPI_SUCCESS, "%s failed: %s", call_name(exchange->call), error_text(code).text);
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
    for (int peer = 0; peer < exchange->peers; peer++) {
        wrong += count_wrong_bytes_from(exchange, peer);
    }
    return wrong == 0;
}

void exchange_finish_failed(struct exchange *exchange)
{
    const char *name = call_name(exchange->call);
    size_t stray = buffer_count_stray_bytes(&exchange->receive);
    CHECK(stray == 0, "%s wrote %zu bytes outside the blocks", name, stray);
    for (int peer = 0; peer < exchange->peers && !exchange->in_place; peer++) {
        size_t changed = buffer_count_wrong_bytes(&exchange->send, peer, seed_of(exchange, exchange->rank, peer));
        CHECK(changed == 0, "%s changed %zu bytes of the block for rank %d", name, changed, peer);
    }
    exchange_drop_arguments(exchange);
    buffer_release(&exchange->send);
    buffer_release(&exchange->receive);
}

void exchange_finish(struct exchange *exchange)
{
    for (int peer = 0; peer < exchange->peers; peer++) {
        size_t wrong = count_wrong_bytes_from(exchange, peer);
        const struct block *block = &exchange->receive.block[peer];
        CHECK(wrong == 0, "%s%s on %d ranks: %zu of the %zu bytes from rank %d are wrong", call_name(exchange->call),
              exchange->in_place ? " in place" : "", exchange->peers, wrong, block->count * block->layout->bytes, peer);
    }
    offloaded += !exchange->stays_on_host;
    exchange_finish_failed(exchange);
}

void exchange_run(struct exchange *exchange)
{
    exchange_prepare(exchange);
    exchange_post(exchange);
    exchange_wait(exchange);
    exchange_finish(exchange);
}

long exchanges_offloaded(void)
{
    return offloaded;
}
