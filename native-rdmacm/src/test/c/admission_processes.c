/* The bounds on what peers can make a server hold. The cases lower them, to reach them quickly. */
#include "local/handshake.h"
#include "ofi/discovery.h"
#include "processes.h"

static void host_opens_one_lane_too_many(void)
{
    struct end host = connect_after(1, DEADLINE_MS);
    struct bj_lane *first = host.lane;
    CHECK(try_connect(&host) == 0);
    int status = try_connect(&host);
    CHECK(status < 0 && status != -ETIMEDOUT && strstr(error.text, "2 lanes are open") != NULL);
    bj_lane_close(first);
    await_stage(2);
    CHECK(try_connect(&host) == 0);
    await_stage(3);
}

static void a_lane_past_the_limit_is_refused_until_one_closes(void)
{
    pid_t host = start(host_opens_one_lane_too_many);
    struct end server = listen_at("", DEADLINE_MS);
    server.transport->accepted_lanes.limit = 2;
    struct bj_lane *first = accept_lane(&server);
    accept_lane(&server);
    struct bj_event loss = next_event(&server);
    CHECK(loss.kind == BJ_EVENT_LOST && loss.lane == first);
    bj_lane_close(first);
    board->stage++;
    accept_lane(&server);
    board->stage++;
    CHECK(status_of(host) == 0);
}

static void peer_stalls_in_its_handshake(void)
{
    await_stage(1);
    if (strcmp(provider, "rdmacm") == 0) {
        connect_bare(NULL);
    } else if (strcmp(provider, "ofi+tcp") == 0) {
        union bj_address address;
        CHECK(bj_ofi_parse("tcp", board->endpoint, &address, &error) == 0);
        CHECK(connect(socket(AF_INET, SOCK_STREAM, 0), &address.any, sizeof address) == 0);
    } else {
        struct sockaddr_un address;
        int address_bytes = bj_local_address(board->endpoint, &address, &error);
        CHECK(connect(socket(AF_UNIX, SOCK_SEQPACKET, 0), (struct sockaddr *)&address, (socklen_t)address_bytes) == 0);
    }
    pause();
}

static void await_handshakes(struct end *server, int count)
{
    while (server->transport->handshakes.used != count) {
        idle(server);
    }
}

static void host_meets_a_busy_server(void)
{
    struct end host = {0};
    await_stage(2);
    CHECK(bj_transport_open(provider, DEADLINE_MS, &host.transport, &error) == 0);
    int status = try_connect(&host);
    CHECK(status < 0 && status != -ETIMEDOUT && strstr(error.text, "1 handshakes are unfinished") != NULL);
    board->stage++;
    await_stage(4);
    CHECK(try_connect(&host) == 0);
    await_stage(5);
}

static void a_handshake_past_the_limit_is_refused_until_one_ends(void)
{
    pid_t stalled = start(peer_stalls_in_its_handshake);
    pid_t host = start(host_meets_a_busy_server);
    struct end server = listen_at("", DEADLINE_MS);
    server.transport->handshakes.limit = 1;
    await_handshakes(&server, 1);
    for (board->stage++; board->stage < 3;) {
        idle(&server);
    }
    CHECK(kill(stalled, SIGKILL) == 0);
    await_handshakes(&server, 0);
    board->stage++;
    accept_lane(&server);
    board->stage++;
    CHECK(status_of(host) == 0);
}

static void a_stale_handshake_is_dropped_though_nobody_else_comes(void)
{
    pid_t stalled = start(peer_stalls_in_its_handshake);
    struct end server = listen_at("", SHORT_TIMEOUT_MS / 4);
    await_handshakes(&server, 1);
    await_handshakes(&server, 0);
    CHECK(waitpid(stalled, NULL, WNOHANG) == 0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(a_lane_past_the_limit_is_refused_until_one_closes),
        CASE(a_handshake_past_the_limit_is_refused_until_one_ends),
        CASE(a_stale_handshake_is_dropped_though_nobody_else_comes),
        {0},
    };
    return run_case(cases, argc, argv);
}
