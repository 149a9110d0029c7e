/* libbluejay's settings and session with no MPI around them, as ClientContract describes. */
#include "check.h"
#include "session/session.h"

#include <unistd.h>

#define NAP_NS 1000000

static void post_one_request(void)
{
    struct bj_wire_buffer empty = {0};
    struct bj_session_request request = {.send = &empty, .receive = &empty};
    bj_session_post(&request, 0);
    while (bj_session_poll() == NULL) {
        bj_transport_wait(bj_session_transport(), NAP_NS);
    }
    if (request.fault.kind == BJ_FAULT_NONE) {
        printf("request succeeded\n");
    } else {
        printf("request failed: %s\n", request.fault.cause);
    }
}

static void run_session(const struct bj_settings *settings, int rank, int ranks)
{
    struct bj_error error;
    int server = bj_session_open(settings, rank, ranks, &error);
    if (server < 0) {
        printf("error: %s\n", error.text);
    } else {
        printf("welcomed by server %d\n", server);
        post_one_request();
        bj_session_leave();
    }
    bj_session_close();
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    int rank = (int)strtol(argv[2], NULL, 10);
    int ranks = (int)strtol(argv[3], NULL, 10);
    struct bj_settings settings;
    bj_settings_read(&settings, environ);
    printf("%s", settings.unknown_name.text);
    if (settings.bad_value.text[0] != '\0') {
        printf("error: %s\n", settings.bad_value.text);
    } else if (settings.policy.mode == BJ_MODE_OFF) {
        printf("off\n");
    } else if (strcmp(argv[1], "SESSION") == 0) {
        run_session(&settings, rank, ranks);
    } else {
        char address[BJ_TEXT_BYTES];
        bj_settings_deal(settings.servers, rank, ranks, address);
        printf("%s, timeouts %d and %d\n", address, settings.connect_timeout_ms / 1000,
               settings.peer_timeout_ms / 1000);
    }
    return 0;
}
