/* What only the rdmacm provider has, in the Soft-RoCE guest. */
#include "processes.h"
#include "rdmacm/lane.h"

static void classic_client_posts_no_receive(void)
{
    await_stage(1);
    struct ibv_qp_init_attr queues = {
        .cap = {.max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1}};
    struct rdma_cm_id *id = connect_bare(&queues);
    await_stage(2);
    CHECK(ibv_poll_cq(id->recv_cq, 1, &(struct ibv_wc){0}) == 0);
}

static void a_classic_client_answers_probes_and_may_hold_up_an_immediate(void)
{
    pid_t client = start(classic_client_posts_no_receive);
    struct end server = listen_at("", SHORT_TIMEOUT_MS);
    const struct rdmacm_lane *lane = (const struct rdmacm_lane *)accept_lane(&server);
    while (!lane->heard) {
        idle(&server);
    }
    CHECK(bj_lane_notify(server.lane, 1) == 0);
    for (int64_t end_ns = bj_now_ns() + SHORT_TIMEOUT_MS * BJ_NS_PER_MS; bj_now_ns() < end_ns;) {
        idle(&server);
    }
    board->stage++;
    CHECK(status_of(client) == 0);
}

static void host_describes_its_lane(void)
{
    struct end host = connect_after(1, DEADLINE_MS);
    bj_lane_describe(host.lane, error.text);
    CHECK(strstr(error.text, "port 1 of rxe1 with GID ") && strstr(error.text, "(RoCE v2, 2001:db8:1::1) to [2001:"));
    await_stage(2);
}

static void a_lane_names_the_device_and_the_gid_of_its_address(void)
{
    pid_t host = start(host_describes_its_lane);
    struct end server = listen_at("[2001:db8:1::1]", DEADLINE_MS);
    bj_lane_describe(accept_lane(&server), error.text);
    CHECK(strstr(error.text, "port 1 of rxe1 with GID ") && strstr(error.text, "(RoCE v2, 2001:db8:1::1)"));
    board->stage++;
    CHECK(status_of(host) == 0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(a_classic_client_answers_probes_and_may_hold_up_an_immediate),
        CASE(a_lane_names_the_device_and_the_gid_of_its_address),
        {0},
    };
    return run_case(cases, argc, argv);
}
