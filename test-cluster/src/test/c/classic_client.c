/*
 * A client of the classic wire with the prototype's habits: default connection parameters, queues of 10, and a single
 * receive that is posted only while it polls. It shares no code with Bluejay.
 * Usage: classic-client ADDRESS PORT RANK RANKS
 */
#include <endian.h>
#include <rdma/rdma_cma.h>
#include <rdma/rdma_verbs.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REQUIRE(condition) require(condition, #condition, __LINE__)

enum {
    TYPE_CHAR = 1,
    TYPE_INT = 5,
    TYPE_DOUBLE = 11,
    TYPE_DOUBLE_INT = 20
};
enum {
    QUEUE_ENTRIES = 10,
    OUTSTANDING = 12,
    DEADLINE_S = 300,
    CONNECT_TRIES = 240
};

struct call {
    uint32_t cookie;
    size_t block_bytes;
    struct ibv_mr *send;
    struct ibv_mr *receive;
};

static struct rdma_cm_id *id;
static uint8_t message[128];
static struct ibv_mr *message_region;
static int rank;
static int ranks;

static void require(bool holds, const char *claim, int line)
{
    if (!holds) {
        fprintf(stderr, "classic client %d, line %d: expected %s\n", rank, line, claim);
        exit(1);
    }
}

static bool try_connect(const char *address, const char *port)
{
    struct rdma_addrinfo hints = {.ai_port_space = RDMA_PS_TCP};
    struct rdma_addrinfo *found = NULL;
    struct ibv_qp_init_attr queues = {
        .cap = {.max_send_wr = QUEUE_ENTRIES, .max_recv_wr = QUEUE_ENTRIES, .max_send_sge = 1, .max_recv_sge = 1},
        .sq_sig_all = 1,
    };
    REQUIRE(rdma_getaddrinfo(address, port, &hints, &found) == 0);
    REQUIRE(rdma_create_ep(&id, found, NULL, &queues) == 0);
    rdma_freeaddrinfo(found);
    if (rdma_connect(id, NULL) != 0) {
        rdma_destroy_ep(id);
        return false;
    }
    return true;
}

static struct ibv_wc await_completion(struct ibv_cq *queue)
{
    struct ibv_wc completion;
    while (ibv_poll_cq(queue, 1, &completion) == 0) {
        sched_yield();
    }
    REQUIRE(completion.status == IBV_WC_SUCCESS);
    return completion;
}

static void send_message(size_t bytes)
{
    REQUIRE(rdma_post_send(id, NULL, message, bytes, message_region, 0) == 0);
    await_completion(id->send_cq);
}

static uint32_t await_immediate(void)
{
    REQUIRE(rdma_post_recv(id, NULL, message, sizeof message, message_region) == 0);
    struct ibv_wc completion = await_completion(id->recv_cq);
    REQUIRE(completion.opcode == IBV_WC_RECV_RDMA_WITH_IMM);
    return le32toh(completion.imm_data);
}

static uint8_t content(uint32_t cookie, int source, int destination, size_t offset)
{
    return (uint8_t)(offset % 251 + 3UL * cookie + 17UL * source + 101UL * destination);
}

static struct ibv_mr *allocate(size_t bytes, int access)
{
    struct ibv_mr *region = ibv_reg_mr(id->pd, calloc(1, bytes + 1), bytes + 1, access);
    REQUIRE(region != NULL);
    return region;
}

/* Fields 1 to 9, each a varint. */
static size_t encode(const uint64_t fields[9])
{
    size_t bytes = 0;
    for (int field = 1; field <= 9; field++) {
        message[bytes++] = (uint8_t)(field << 3);
        uint64_t value = fields[field - 1];
        for (; value >= 0x80; value >>= 7) {
            message[bytes++] = (uint8_t)(value | 0x80);
        }
        message[bytes++] = (uint8_t)value;
    }
    return bytes;
}

static struct call post(uint32_t cookie, uint32_t count, uint64_t type, size_t type_bytes)
{
    size_t block_bytes = count * type_bytes;
    struct call call = {cookie, block_bytes, allocate(block_bytes * ranks, IBV_ACCESS_REMOTE_READ),
                        allocate(block_bytes * ranks, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE)};
    for (size_t i = 0; i < block_bytes * ranks; i++) {
        ((uint8_t *)call.send->addr)[i] = content(cookie, rank, (int)(i / block_bytes), i % block_bytes);
    }
    send_message(encode((uint64_t[]){(uintptr_t)call.send->addr, count, type, call.send->rkey,
                                     (uintptr_t)call.receive->addr, count, type, call.receive->rkey, cookie}));
    return call;
}

static void verify(struct call call)
{
    const uint8_t *data = call.receive->addr;
    for (size_t i = 0; i < call.block_bytes * ranks; i++) {
        REQUIRE(data[i] == content(call.cookie, (int)(i / call.block_bytes), rank, i % call.block_bytes));
    }
    REQUIRE(data[call.block_bytes * ranks] == 0);
}

static void exchange(uint32_t cookie, uint32_t count, uint64_t type, size_t type_bytes)
{
    struct call call = post(cookie, count, type, type_bytes);
    REQUIRE(await_immediate() == cookie);
    verify(call);
}

static void exchange_many_outstanding(void)
{
    struct call calls[OUTSTANDING];
    for (uint32_t i = 0; i < OUTSTANDING; i++) {
        calls[i] = post(100 + i, 1 + 999 * i, TYPE_INT, 4);
    }
    for (int i = 0; i < OUTSTANDING; i++) {
        uint32_t index = await_immediate() - 100;
        REQUIRE(index < OUTSTANDING && calls[index].cookie != 0);
        verify(calls[index]);
        calls[index].cookie = 0;
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 5);
    alarm(DEADLINE_S);
    rank = (int)strtol(argv[3], NULL, 10);
    ranks = (int)strtol(argv[4], NULL, 10);
    for (int tries = 1; !try_connect(argv[1], argv[2]); tries++) {
        REQUIRE(tries < CONNECT_TRIES);
        sleep(1);
    }
    message_region = rdma_reg_msgs(id, message, sizeof message);
    REQUIRE(message_region != NULL);

    exchange(0x01020304, 3, TYPE_CHAR, 1);
    exchange(2, 100000, TYPE_DOUBLE, 8);
    exchange(3, 0, TYPE_INT, 4);
    exchange_many_outstanding();

    post(4, 5, rank == 1 ? TYPE_DOUBLE_INT : TYPE_DOUBLE, 8);
    REQUIRE(await_immediate() == (uint32_t)-4);
    REQUIRE(await_immediate() == 0x80000000U);
    exchange(5, 5, TYPE_DOUBLE, 8);

    send_message(1);
    rdma_disconnect(id);
    printf("classic client %d is right\n", rank);
    return 0;
}
