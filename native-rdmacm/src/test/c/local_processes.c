/*
 * What the local provider promises between real processes, which a JVM cannot fork. This process is the server and a
 * child is the host. Usage: local_processes CASE
 */
#include "local/handshake.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEADLINE_SECONDS 60
#define BUFFER_BYTES (4 << 20)
#define FENCE_ROUNDS 10
#define INK 0x5a

#define CHECK(condition) check(condition, #condition, __LINE__)

/* What the host tells the server. */
struct offer {
    uint64_t address;
    uint64_t key;
};

/* One process's end of a lane. */
struct end {
    struct bj_transport *transport;
    struct bj_lane *lane;
    struct bj_region *region;
};

static struct bj_error error;
static char endpoint[BJ_TEXT_BYTES];
static unsigned char buffer[BUFFER_BYTES];

static void check(bool holds, const char *condition, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: %s is false (last error: %s)\n", line, condition, error.text);
        _exit(EXIT_FAILURE);
    }
}

static pid_t start(void (*body)(void))
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        alarm(DEADLINE_SECONDS);
        body();
        _exit(EXIT_SUCCESS);
    }
    return child;
}

static int status_of(pid_t child)
{
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

static struct bj_event next_event(struct end *end)
{
    struct bj_event event;
    while (bj_transport_poll(end->transport, &event, 1) == 0) {
        bj_transport_wait(end->transport, 100 * BJ_NS_PER_MS);
    }
    return event;
}

static struct end open_server(void)
{
    struct end server = {0};
    CHECK(bj_transport_open("local", DEADLINE_SECONDS * 1000, &server.transport, &error) == 0);
    CHECK(bj_transport_listen(server.transport, "", endpoint, &error) == 0);
    CHECK(bj_region_register(server.transport, buffer, sizeof buffer, BJ_ACCESS_LOCAL, &server.region, &error) == 0);
    memset(buffer, INK, sizeof buffer);
    return server;
}

static struct end open_host(void)
{
    struct end host = {0};
    memset(buffer, 0, sizeof buffer);
    CHECK(bj_transport_open("local", DEADLINE_SECONDS * 1000, &host.transport, &error) == 0);
    CHECK(bj_transport_connect(host.transport, endpoint, DEADLINE_SECONDS * 1000, &host.lane, &error) == 0);
    CHECK(bj_region_register(host.transport, buffer, sizeof buffer, BJ_ACCESS_REMOTE_WRITE, &host.region, &error) == 0);
    return host;
}

static void send_offer(struct end *host)
{
    struct offer offer = {.address = (uintptr_t)buffer, .key = host->region->keys[0]};
    CHECK(bj_lane_send(host->lane, &offer, sizeof offer) == 0);
}

static struct offer accept_offer(struct end *server)
{
    struct bj_event event = next_event(server);
    CHECK(event.kind == BJ_EVENT_ACCEPTED);
    server->lane = event.lane;
    event = next_event(server);
    CHECK(event.kind == BJ_EVENT_MESSAGE);
    return *(const struct offer *)event.data;
}

/* Writes the host's whole buffer, and returns whether that completed. */
static bool write_host(struct end *server, struct offer offer)
{
    struct bj_transfer transfer = {(uintptr_t)buffer, offer.address, sizeof buffer, offer.key};
    CHECK(bj_lane_post(server->lane, BJ_WRITE, server->region, &transfer, 1) >= 0);
    return next_event(server).kind == BJ_EVENT_COMPLETED;
}

/* Withdraws the buffer while the server is in the middle of writing it. */
static void host_withdraws(bool by_closing)
{
    struct end host = open_host();
    send_offer(&host);
    while (*(volatile unsigned char *)buffer != INK) {
        sched_yield();
    }
    if (by_closing) {
        bj_lane_close(host.lane);
    } else {
        bj_region_deregister(host.transport, host.region);
    }
    /* The server writes upwards, so one that went on would reach this byte after it is cleared. */
    buffer[sizeof buffer - 1] = 0;
    raise(SIGSTOP);
    CHECK(((volatile unsigned char *)buffer)[sizeof buffer - 1] == 0);
}

static void host_deregisters(void)
{
    host_withdraws(false);
}

static void host_closes(void)
{
    host_withdraws(true);
}

static void write_until_fenced(void (*host_body)(void))
{
    struct end server = open_server();
    for (int round = 0; round < FENCE_ROUNDS; round++) {
        pid_t host = start(host_body);
        struct offer offer = accept_offer(&server);
        while (write_host(&server, offer)) {
            sched_yield();
        }
        bj_lane_close(server.lane);
        CHECK(waitpid(host, NULL, WUNTRACED) == host && kill(host, SIGCONT) == 0);
        CHECK(status_of(host) == 0);
    }
    bj_transport_close(server.transport);
}

static void deregistering_is_a_fence(void)
{
    write_until_fenced(host_deregisters);
}

static void closing_is_a_fence(void)
{
    write_until_fenced(host_closes);
}

static void host_forks_a_tidy_child(void)
{
    struct end host = open_host();
    pid_t child = fork();
    if (child == 0) {
        bj_transport_close(host.transport);
        _exit(EXIT_SUCCESS);
    }
    CHECK(status_of(child) == 0);
    send_offer(&host);
    CHECK(next_event(&host).kind == BJ_EVENT_IMMEDIATE);
    CHECK(buffer[0] == INK && buffer[sizeof buffer - 1] == INK);
}

static void a_child_that_cleans_up_leaves_the_lane_alone(void)
{
    struct end server = open_server();
    pid_t host = start(host_forks_a_tidy_child);
    CHECK(write_host(&server, accept_offer(&server)));
    CHECK(bj_lane_notify(server.lane, 1) == 0);
    CHECK(status_of(host) == 0);
    bj_transport_close(server.transport);
}

static void host_dies_before_its_child(void)
{
    struct end host = open_host();
    send_offer(&host);
    if (fork() == 0) {
        /* The child holds the socket open until the server closes the lane. */
        alarm(2 * DEADLINE_SECONDS);
        next_event(&host);
        _exit(EXIT_SUCCESS);
    }
    raise(SIGKILL);
}

static void a_killed_host_is_lost_though_its_child_lives(void)
{
    struct end server = open_server();
    pid_t host = start(host_dies_before_its_child);
    accept_offer(&server);
    struct bj_event event = next_event(&server);
    CHECK(event.kind == BJ_EVENT_LOST && strstr(event.data, "exited") != NULL);
    CHECK(WIFSIGNALED(status_of(host)));
    bj_transport_close(server.transport);
}

static int dial_and_say(const char *text)
{
    struct sockaddr_un address;
    int address_bytes = bj_local_address(endpoint, &address, &error);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    CHECK(connect(fd, (struct sockaddr *)&address, (socklen_t)address_bytes) == 0);
    CHECK(text == NULL || send(fd, text, strlen(text), 0) > 0);
    return fd;
}

static void host_follows_two_strangers(void)
{
    int silent = dial_and_say(NULL);
    int confused = dial_and_say("hello?");
    struct end host = open_host();
    struct bj_verdict verdict;
    CHECK(recv(confused, &verdict, sizeof verdict, 0) == sizeof verdict && verdict.code == EPROTO);
    CHECK(recv(silent, &verdict, sizeof verdict, 0) == 0);
    send_offer(&host);
}

static void silent_and_confused_peers_are_dropped(void)
{
    struct end server = open_server();
    pid_t host = start(host_follows_two_strangers);
    accept_offer(&server);
    CHECK(status_of(host) == 0);
    bj_transport_close(server.transport);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"deregistering_is_a_fence", deregistering_is_a_fence},
        {"closing_is_a_fence", closing_is_a_fence},
        {"a_child_that_cleans_up_leaves_the_lane_alone", a_child_that_cleans_up_leaves_the_lane_alone},
        {"a_killed_host_is_lost_though_its_child_lives", a_killed_host_is_lost_though_its_child_lives},
        {"silent_and_confused_peers_are_dropped", silent_and_confused_peers_are_dropped},
    };
    alarm(DEADLINE_SECONDS);
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof cases[0]; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return EXIT_SUCCESS;
        }
    }
    fprintf(stderr, "usage: local_processes CASE\n");
    return EXIT_FAILURE;
}
