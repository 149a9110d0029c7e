/* What the programs share that test between real processes, which a JVM cannot fork. Each runs as NAME PROVIDER CASE.
 */
#ifndef BJ_TEST_PROCESSES_H
#define BJ_TEST_PROCESSES_H

#include "provider.h"

#include <errno.h>
#include <rdma/rdma_cma.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEADLINE_SECONDS 60
#define DEADLINE_MS (DEADLINE_SECONDS * 1000)
#define SHORT_TIMEOUT_MS 2000
#define NAP_NS (10 * BJ_NS_PER_MS)
#define EXIT_SKIPPED 77
#define UNUSED_QUEUE_PAIR 0xfffff

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define CASE(function)                                                                                                 \
    {                                                                                                                  \
        .name = #function, .run = (function)                                                                           \
    }

struct test_case {
    const char *name;
    void (*run)(void);
};

/* One process's end of a lane. */
struct end {
    struct bj_transport *transport;
    struct bj_lane *lane;
    struct bj_region *region;
};

/* Shared by a case's processes. Verbs does not survive a fork, so they part before either knows the endpoint. */
static struct board {
    char endpoint[BJ_TEXT_BYTES];
    atomic_int stage;
} * board;

static const char *provider;
static struct bj_error error;

static inline void check(bool holds, const char *condition, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: %s is false (last error: %s)\n", file, line, condition, error.text);
        _exit(EXIT_FAILURE);
    }
}

static inline pid_t start(void (*body)(void))
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the alarm would not end a child that is stopped */
        alarm(DEADLINE_SECONDS);
        body();
        _exit(EXIT_SUCCESS);
    }
    return child;
}

static inline int status_of(pid_t child)
{
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

static inline void await_stage(int stage)
{
    struct timespec nap = bj_to_timespec(NAP_NS);
    while (board->stage < stage) {
        nanosleep(&nap, NULL);
    }
}

static inline struct bj_event next_event(struct end *end)
{
    struct bj_event event;
    while (bj_transport_poll(end->transport, &event, 1) == 0) {
        bj_transport_wait(end->transport, BJ_LONGEST_WAIT_NS);
    }
    if (event.kind == BJ_EVENT_LOST) {
        snprintf(error.text, sizeof error.text, "%s", (const char *)event.data);
    }
    return event;
}

/* Lets the transport work for a moment, in which it must report nothing. */
static inline void idle(struct end *end)
{
    struct bj_event event = {0};
    bj_transport_wait(end->transport, NAP_NS);
    int events = bj_transport_poll(end->transport, &event, 1);
    check(events == 0, event.kind == BJ_EVENT_LOST ? event.data : "no event", __FILE__, __LINE__);
}

static inline struct end listen_at(const char *endpoint, int peer_timeout_ms)
{
    struct end server = {0};
    CHECK(bj_transport_open(provider, peer_timeout_ms, &server.transport, &error) == 0);
    CHECK(bj_transport_listen(server.transport, endpoint, board->endpoint, &error) == 0);
    board->stage++;
    return server;
}

static inline struct bj_lane *accept_lane(struct end *server)
{
    struct bj_event event = next_event(server);
    CHECK(event.kind == BJ_EVENT_ACCEPTED);
    return server->lane = event.lane;
}

static inline int try_connect(struct end *host)
{
    return bj_transport_connect(host->transport, board->endpoint, DEADLINE_MS, &host->lane, &error);
}

static inline struct end connect_after(int stage, int peer_timeout_ms)
{
    struct end host = {0};
    await_stage(stage);
    CHECK(bj_transport_open(provider, peer_timeout_ms, &host.transport, &error) == 0);
    CHECK(try_connect(&host) == 0);
    return host;
}

static inline void say(struct end *end, const void *message, uint32_t bytes)
{
    while (bj_lane_send(end->lane, message, bytes) != 0) {
        idle(end);
    }
}

/* Connects with librdmacm alone. With no `queues` it never confirms the connection. */
static inline struct rdma_cm_id *connect_bare(struct ibv_qp_init_attr *queues)
{
    char host[BJ_TEXT_BYTES];
    char *port = strrchr(memcpy(host, board->endpoint, sizeof host), ':');
    *port++ = '\0';
    struct rdma_addrinfo *found = NULL;
    struct rdma_cm_id *id = NULL;
    CHECK(rdma_getaddrinfo(host, port, &(struct rdma_addrinfo){.ai_port_space = RDMA_PS_TCP}, &found) == 0);
    CHECK(rdma_create_ep(&id, found, NULL, queues) == 0);
    rdma_freeaddrinfo(found);
    CHECK(rdma_connect(id, queues != NULL ? NULL : &(struct rdma_conn_param){.qp_num = UNUSED_QUEUE_PAIR}) == 0);
    return id;
}

/* `cases` ends in an empty one. */
static inline int run_case(const struct test_case *cases, int argc, char **argv)
{
    alarm(DEADLINE_SECONDS);
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(board != MAP_FAILED);
    for (; argc == 3 && cases->name != NULL; cases++) {
        if (strcmp(argv[2], cases->name) == 0) {
            provider = argv[1];
            cases->run();
            return EXIT_SUCCESS;
        }
    }
    fprintf(stderr, "usage: %s PROVIDER CASE\n", argv[0]);
    return EXIT_FAILURE;
}

#endif
