/* What the ofi provider promises between real processes, over TCP. This process is the server, and a child the host. */
#include "processes.h"

#include <net/if.h>
#include <sys/ioctl.h>

/* Far more than the sockets hold, so that a transfer is still under way when the host acts. */
#define BUFFER_BYTES (64 << 20)
#define INK 0x5a

static unsigned char buffer[BUFFER_BYTES]; /* at the same address in both processes */
static int peer_timeout_ms = DEADLINE_MS;

static struct end offer_buffer(enum bj_access access)
{
    struct end host = connect_after(1, peer_timeout_ms);
    CHECK(bj_region_register(host.transport, buffer, sizeof buffer, access, &host.region, &error) == 0);
    say(&host, host.region->keys, sizeof(uint64_t));
    return host;
}

static struct end accept_offer(struct bj_transfer *whole)
{
    memset(buffer, INK, sizeof buffer);
    struct end server = listen_at("", peer_timeout_ms);
    CHECK(bj_region_register(server.transport, buffer, sizeof buffer, BJ_ACCESS_LOCAL, &server.region, &error) == 0);
    accept_lane(&server);
    struct bj_event offer = next_event(&server);
    CHECK(offer.kind == BJ_EVENT_MESSAGE);
    *whole = (struct bj_transfer){(uintptr_t)buffer, (uintptr_t)buffer, sizeof buffer, *(const uint64_t *)offer.data};
    return server;
}

static void post(struct end *server, enum bj_direction direction, const struct bj_transfer *transfer)
{
    CHECK(bj_lane_post(server->lane, direction, server->region, transfer, 1) == 1);
}

static bool is_all(unsigned char value)
{
    return buffer[0] == value && memcmp(buffer, buffer + 1, sizeof buffer - 1) == 0;
}

static void await_ink(void)
{
    while (*(volatile unsigned char *)buffer != INK) {
        sched_yield();
    }
}

static void expect_no_more_ink(void)
{
    memset(buffer, 0, sizeof buffer);
    board->stage++;
    await_stage(3);
    CHECK(is_all(0));
}

static void host_deregisters(void)
{
    struct end host = offer_buffer(BJ_ACCESS_REMOTE_WRITE);
    await_ink();
    bj_region_deregister(host.transport, host.region);
    expect_no_more_ink();
}

static void host_closes(void)
{
    struct end host = offer_buffer(BJ_ACCESS_REMOTE_WRITE);
    await_ink();
    bj_lane_close(host.lane);
    expect_no_more_ink();
}

/* A server that does not poll leaves its write half done. */
static void write_through_fence(void (*host_body)(void), bool stalls)
{
    pid_t host = start(host_body);
    struct bj_transfer whole;
    struct end server = accept_offer(&whole);
    post(&server, BJ_WRITE, &whole);
    await_stage(stalls ? 2 : 1);
    while (next_event(&server).kind == BJ_EVENT_COMPLETED) {
        bj_lane_post(server.lane, BJ_WRITE, server.region, &whole, 1);
    }
    board->stage++;
    CHECK(status_of(host) == 0);
}

static void deregistering_is_a_fence(void)
{
    write_through_fence(host_deregisters, false);
}

static void deregistering_is_a_fence_to_a_stalled_write(void)
{
    peer_timeout_ms = SHORT_TIMEOUT_MS / 2;
    write_through_fence(host_deregisters, true);
}

static void closing_is_a_fence(void)
{
    write_through_fence(host_closes, true);
}

static void host_deregisters_another_region(void)
{
    struct end host = offer_buffer(BJ_ACCESS_REMOTE_WRITE);
    static char other[64];
    struct bj_region *region = NULL;
    CHECK(bj_region_register(host.transport, other, sizeof other, BJ_ACCESS_REMOTE_WRITE, &region, &error) == 0);
    await_ink();
    bj_region_deregister(host.transport, region);
    board->stage++;
    CHECK(next_event(&host).kind == BJ_EVENT_IMMEDIATE && is_all(INK));
}

static void finish_write(struct end *server, pid_t host)
{
    CHECK(next_event(server).kind == BJ_EVENT_COMPLETED);
    CHECK(bj_lane_notify(server->lane, 1) == 0);
    CHECK(next_event(server).kind == BJ_EVENT_LOST);
    CHECK(status_of(host) == 0);
}

static void deregistering_waits_for_no_other_region(void)
{
    pid_t host = start(host_deregisters_another_region);
    struct bj_transfer whole;
    struct end server = accept_offer(&whole);
    post(&server, BJ_WRITE, &whole);
    await_stage(2);
    finish_write(&server, host);
}

static void host_reuses_its_buffer_after_the_immediate(void)
{
    struct end host = offer_buffer(BJ_ACCESS_REMOTE_READ);
    CHECK(next_event(&host).kind == BJ_EVENT_IMMEDIATE);
    buffer[sizeof buffer - 1] = INK;
    await_stage(2);
}

static void an_immediate_does_not_overtake_a_read(void)
{
    pid_t host = start(host_reuses_its_buffer_after_the_immediate);
    struct bj_transfer whole;
    struct end server = accept_offer(&whole);
    post(&server, BJ_READ, &whole);
    CHECK(bj_lane_notify(server.lane, 1) == 0);
    CHECK(next_event(&server).kind == BJ_EVENT_COMPLETED && is_all(0));
    board->stage++;
    CHECK(status_of(host) == 0);
}

static void host_stops(void)
{
    struct end host = offer_buffer(BJ_ACCESS_REMOTE_WRITE);
    raise(SIGSTOP);
    CHECK(next_event(&host).kind == BJ_EVENT_IMMEDIATE && is_all(INK));
}

static void a_stopped_host_with_a_stalled_write_is_not_lost(void)
{
    peer_timeout_ms = SHORT_TIMEOUT_MS;
    pid_t host = start(host_stops);
    struct bj_transfer whole;
    struct end server = accept_offer(&whole);
    CHECK(waitpid(host, NULL, WUNTRACED) == host);
    post(&server, BJ_WRITE, &whole);
    for (int64_t end_ns = bj_now_ns() + BJ_NS_PER_MS * 2 * SHORT_TIMEOUT_MS; bj_now_ns() < end_ns;) {
        idle(&server);
    }
    CHECK(kill(host, SIGCONT) == 0);
    finish_write(&server, host);
}

static void host_has_a_child_that_cleans_up(void)
{
    struct end host = offer_buffer(BJ_ACCESS_REMOTE_WRITE);
    pid_t child = fork();
    if (child == 0) {
        bj_transport_close(host.transport);
        exit(EXIT_SUCCESS);
    }
    CHECK(status_of(child) == 0);
    board->stage++;
    CHECK(next_event(&host).kind == BJ_EVENT_IMMEDIATE && is_all(INK));
}

static void a_child_that_cleans_up_leaves_the_lane_alone(void)
{
    pid_t host = start(host_has_a_child_that_cleans_up);
    struct bj_transfer whole;
    struct end server = accept_offer(&whole);
    await_stage(2);
    post(&server, BJ_WRITE, &whole);
    finish_write(&server, host);
}

static void host_dies_before_its_child(void)
{
    offer_buffer(BJ_ACCESS_REMOTE_WRITE);
    await_stage(2);
    if (fork() == 0) {
        alarm(2 * DEADLINE_SECONDS);
        await_stage(3);
    } else {
        raise(SIGKILL);
    }
}

static void a_killed_host_is_lost_though_its_child_lives(void)
{
    pid_t host = start(host_dies_before_its_child);
    struct bj_transfer whole;
    struct end server = accept_offer(&whole);
    board->stage++;
    CHECK(next_event(&server).kind == BJ_EVENT_LOST && strstr(error.text, "exited") != NULL);
    board->stage++;
    CHECK(WIFSIGNALED(status_of(host)));
}

static void switch_loopback(short flags)
{
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    CHECK(ioctl(fd, SIOCSIFFLAGS, &(struct ifreq){.ifr_name = "lo", .ifr_flags = flags}) == 0);
    close(fd);
}

static void expect_out_of_reach(struct end *end)
{
    CHECK(next_event(end).kind == BJ_EVENT_LOST && strstr(error.text, "out of reach") != NULL);
}

static void host_is_cut_off(void)
{
    struct end host = offer_buffer(BJ_ACCESS_REMOTE_WRITE);
    expect_out_of_reach(&host);
}

static void a_quiet_lane_is_lost_at_both_ends_when_its_link_is_cut(void)
{
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) {
        perror("this system forbids user namespaces");
        _exit(EXIT_SKIPPED);
    }
    switch_loopback(IFF_UP);
    peer_timeout_ms = SHORT_TIMEOUT_MS;
    pid_t host = start(host_is_cut_off);
    struct bj_transfer whole;
    struct end server = accept_offer(&whole);
    switch_loopback(0);
    expect_out_of_reach(&server);
    CHECK(status_of(host) == 0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(deregistering_is_a_fence),
        CASE(deregistering_is_a_fence_to_a_stalled_write),
        CASE(deregistering_waits_for_no_other_region),
        CASE(closing_is_a_fence),
        CASE(an_immediate_does_not_overtake_a_read),
        CASE(a_stopped_host_with_a_stalled_write_is_not_lost),
        CASE(a_child_that_cleans_up_leaves_the_lane_alone),
        CASE(a_killed_host_is_lost_though_its_child_lives),
        CASE(a_quiet_lane_is_lost_at_both_ends_when_its_link_is_cut),
        {0},
    };
    return run_case(cases, argc, argv);
}
