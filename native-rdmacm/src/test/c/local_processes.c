/* What the local provider promises between real processes. This process is the server and a child is the host. */
#include "local/handshake.h"
#include "local/lane.h"
#include "local/shared_memory.h"
#include "processes.h"

#define BUFFER_BYTES (4 << 20)
#define FENCE_ROUNDS 10
#define INK 0x5a
#define NOBODY 65534

/* What the host tells the server. */
struct offer {
    uint64_t address;
    uint64_t key;
};

static unsigned char buffer[BUFFER_BYTES];

static struct end open_server(void)
{
    struct end server = listen_at("", SHORT_TIMEOUT_MS);
    CHECK(bj_region_register(server.transport, buffer, sizeof buffer, BJ_ACCESS_LOCAL, &server.region, &error) == 0);
    memset(buffer, INK, sizeof buffer);
    return server;
}

static struct end open_host(void)
{
    memset(buffer, 0, sizeof buffer);
    struct end host = connect_after(1, DEADLINE_MS);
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
    accept_lane(server);
    struct bj_event event = next_event(server);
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
    int address_bytes = bj_local_address(board->endpoint, &address, &error);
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
    struct bj_hello_reply reply;
    CHECK(recv(confused, &reply, sizeof reply, 0) == sizeof reply && reply.code == EPROTO);
    CHECK(recv(silent, &reply, sizeof reply, 0) == 0);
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

/* Sends a proper hello, whose probe is in this process alone. Returns the server's reply, or -1 if it hangs up. */
static int greet(int fd)
{
    struct bj_hello hello = {.version = BJ_LOCAL_VERSION, .probe_address = (uintptr_t)&hello.probe_value};
    CHECK(bj_random_word(&hello.probe_value, &error) == 0);
    const int fds[BJ_HELLO_FDS] = {
        [BJ_HELLO_LANE_FD] = bj_shared_memory_create("lane", sizeof(struct bj_lane_memory), &error),
        [BJ_HELLO_REGIONS_FD] = bj_shared_memory_create("regions", BJ_REGION_TABLE_BYTES, &error),
    };
    struct bj_hello_reply reply;
    return bj_hello_send(fd, &hello, fds) && recv(fd, &reply, sizeof reply, 0) == sizeof reply ? reply.code : -1;
}

/* Serves a peer that must get no lane. */
static void refuse(void (*peer_body)(void))
{
    struct end server = listen_at("", DEADLINE_MS);
    pid_t peer = start(peer_body);
    int status = -1;
    while (waitpid(peer, &status, WNOHANG) == 0) {
        idle(&server);
    }
    CHECK(status == 0);
    bj_transport_close(server.transport);
}

static void host_changes_its_user(void)
{
    CHECK(setuid(NOBODY) == 0);
    CHECK(greet(dial_and_say(NULL)) == -1);
    struct end host = {0};
    CHECK(bj_transport_open(provider, DEADLINE_MS, &host.transport, &error) == 0);
    CHECK(try_connect(&host) == -EACCES && strstr(error.text, "run both as one user") != NULL);
}

static void both_ends_refuse_another_user(void)
{
    /* Inside a user namespace, even root may have no other user. */
    pid_t trial = fork();
    if (trial == 0) {
        _exit(geteuid() == 0 && setuid(NOBODY) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    if (status_of(trial) != 0) {
        puts("only root can become another user");
        exit(EXIT_SKIPPED);
    }
    refuse(host_changes_its_user);
}

static void host_lets_its_child_greet(void)
{
    prctl(PR_SET_PTRACER, (unsigned long)getppid(), 0UL, 0UL, 0UL);
    int fd = dial_and_say(NULL);
    pid_t child = fork();
    if (child == 0) {
        _exit(greet(fd) == ESRCH ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    CHECK(status_of(child) == 0);
}

static void only_the_process_that_connected_may_greet(void)
{
    refuse(host_lets_its_child_greet);
}

static void host_lets_its_child_offer(void)
{
    struct end host = open_host();
    pid_t child = fork();
    if (child == 0) {
        send_offer(&host);
        await_stage(2);
        _exit(memchr(buffer, INK, sizeof buffer) == NULL ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    CHECK(status_of(child) == 0);
    CHECK(buffer[0] == INK);
}

static void only_the_process_that_connected_is_written(void)
{
    struct end server = open_server();
    pid_t host = start(host_lets_its_child_offer);
    CHECK(write_host(&server, accept_offer(&server)));
    board->stage++;
    CHECK(status_of(host) == 0);
    bj_transport_close(server.transport);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(deregistering_is_a_fence),
        CASE(closing_is_a_fence),
        CASE(a_child_that_cleans_up_leaves_the_lane_alone),
        CASE(a_killed_host_is_lost_though_its_child_lives),
        CASE(silent_and_confused_peers_are_dropped),
        CASE(both_ends_refuse_another_user),
        CASE(only_the_process_that_connected_may_greet),
        CASE(only_the_process_that_connected_is_written),
        {0},
    };
    return run_case(cases, argc, argv);
}
