/* What every provider promises between real processes. */
#include "processes.h"

#include <sys/param.h>

#define HOUR_MS (3600 * 1000)
#define PIECE_BYTES (64 << 10)
#define PIECES 4

/* A process that is both the server and a host of the other, so that one case tries both ends. */
struct pair {
    struct end server;
    struct end host;
};

static int pair_timeout_ms;

static struct pair pair_with_parent(void)
{
    struct pair pair = {.host = connect_after(1, pair_timeout_ms)};
    pair.server = listen_at("", pair_timeout_ms);
    accept_lane(&pair.server);
    while (board->stage < 3) {
        idle(&pair.server);
    }
    return pair;
}

static struct pair pair_with_child(void)
{
    struct pair pair = {.server = listen_at("", pair_timeout_ms)};
    accept_lane(&pair.server);
    while (board->stage < 2) {
        idle(&pair.server);
    }
    pair.host = connect_after(2, pair_timeout_ms);
    board->stage++;
    return pair;
}

static void idle_for(struct pair *pair, int ms)
{
    for (int64_t end_ns = bj_now_ns() + ms * BJ_NS_PER_MS; bj_now_ns() < end_ns;) {
        idle(&pair->server);
        idle(&pair->host);
    }
}

/* Stops with whatever it has under way to watch its peer, and then finds that its deadlines are long past. */
static void child_stops(void)
{
    struct pair pair = pair_with_parent();
    idle_for(&pair, SHORT_TIMEOUT_MS / 4);
    raise(SIGSTOP);
    idle_for(&pair, SHORT_TIMEOUT_MS / 4);
    say(&pair.host, "!", 1);
    CHECK(next_event(&pair.host).kind == BJ_EVENT_LOST);
}

static void a_stopped_peer_is_not_lost_and_loses_nobody(void)
{
    pair_timeout_ms = SHORT_TIMEOUT_MS;
    pid_t child = start(child_stops);
    struct pair pair = pair_with_child();
    CHECK(waitpid(child, NULL, WUNTRACED) == child);
    idle_for(&pair, SHORT_TIMEOUT_MS * 5 / 4);
    CHECK(kill(child, SIGCONT) == 0);
    CHECK(next_event(&pair.server).kind == BJ_EVENT_MESSAGE);
    bj_transport_close(pair.server.transport);
    CHECK(status_of(child) == 0);
}

static void child_is_killed(void)
{
    pair_with_parent();
    raise(SIGKILL);
}

static void a_killed_peer_is_lost_with_no_wait_for_the_time_out(void)
{
    pair_timeout_ms = HOUR_MS;
    pid_t child = start(child_is_killed);
    struct pair pair = pair_with_child();
    CHECK(next_event(&pair.server).kind == BJ_EVENT_LOST);
    CHECK(next_event(&pair.host).kind == BJ_EVENT_LOST);
    CHECK(WIFSIGNALED(status_of(child)));
}

/* At the same address in both processes. The region leaves out its first and last byte, and so has ragged ends. */
static _Alignas(PIECE_BYTES) unsigned char buffer[PIECES * PIECE_BYTES];

static unsigned char content(size_t offset)
{
    return offset % 251 + 1;
}

static void register_in_pieces(struct end *end, enum bj_access access)
{
    end->transport->rails[0]->region_bytes = PIECE_BYTES + 1000; /* as a device's limit would */
    CHECK(bj_region_register(end->transport, buffer + 1, sizeof buffer - 2, access, &end->region, &error) == 0);
    CHECK(end->region->piece_bytes == PIECE_BYTES && end->region->pieces == PIECES);
}

static void host_offers_pieces(void)
{
    struct end host = connect_after(1, DEADLINE_MS);
    register_in_pieces(&host, BJ_ACCESS_REMOTE_WRITE);
    say(&host, host.region->keys, PIECES * sizeof(uint64_t));
    CHECK(next_event(&host).kind == BJ_EVENT_IMMEDIATE);
    for (size_t i = 0; i < sizeof buffer; i++) {
        CHECK(buffer[i] == (i == 0 || i == sizeof buffer - 1 ? 0 : content(i)));
    }
}

static void a_region_above_the_devices_limit_works_in_pieces(void)
{
    pid_t host = start(host_offers_pieces);
    for (size_t i = 0; i < sizeof buffer; i++) {
        buffer[i] = content(i);
    }
    struct end server = listen_at("", DEADLINE_MS);
    register_in_pieces(&server, BJ_ACCESS_LOCAL);
    accept_lane(&server);
    struct bj_event offer = next_event(&server);
    CHECK(offer.kind == BJ_EVENT_MESSAGE);
    uint64_t keys[PIECES];
    memcpy(keys, offer.data, sizeof keys);

    uintptr_t base = (uintptr_t)buffer;
    struct bj_transfer across = {base + PIECE_BYTES - 1, base + 1, 2, keys[0]};
    CHECK(bj_lane_post(server.lane, BJ_WRITE, server.region, &across, 1) == -EINVAL);
    for (size_t piece = 0; piece < PIECES; piece++) {
        size_t from = MAX(1, piece * PIECE_BYTES);
        size_t to = MIN(sizeof buffer - 1, (piece + 1) * PIECE_BYTES);
        struct bj_transfer transfer = {base + from, base + from, to - from, keys[piece]};
        CHECK(bj_lane_post(server.lane, BJ_WRITE, server.region, &transfer, 1) == 1);
        CHECK(next_event(&server).kind == BJ_EVENT_COMPLETED);
    }
    CHECK(bj_lane_notify(server.lane, 1) == 0);
    CHECK(next_event(&server).kind == BJ_EVENT_LOST);
    CHECK(status_of(host) == 0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(a_stopped_peer_is_not_lost_and_loses_nobody),
        CASE(a_killed_peer_is_lost_with_no_wait_for_the_time_out),
        CASE(a_region_above_the_devices_limit_works_in_pieces),
        {0},
    };
    return run_case(cases, argc, argv);
}
