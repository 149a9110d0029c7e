#include "offload/servers.h"

#include "base.h"
#include "counters.h"
#include "memory/allocation.h"
#include "memory/pages.h"
#include "session/session.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* As long as the launcher gives them. */
#define START_TIMEOUT_NS (180 * BJ_NS_PER_SECOND)
#define NAP_US 10000

/* A file of this one line, and a cause, says that none will come. */
#define NONE "none "

static enum bj_servers_state state = BJ_SERVERS_ABSENT;

/* With copies of the strings that are still needed, since the program may change its environment and its folder. */
static struct {
    struct bj_settings settings;
    int rank;
    int ranks;
    int server;
} expected;

static const char *copy_of(const char *text)
{
    return memcpy(bj_allocate(strlen(text) + 1, 1), text, strlen(text));
}

static const char *absolute_copy_of(const char *path)
{
    char folder[PATH_MAX];
    char whole[2 * PATH_MAX];
    if (path[0] == '/' || getcwd(folder, sizeof folder) == NULL) {
        return copy_of(path);
    }
    snprintf(whole, sizeof whole, "%s/%s", folder, path);
    return copy_of(whole);
}

static void open_cache(uint64_t limit_bytes)
{
    struct bj_error refusal = {"BLUEJAY_CACHE is 0"};
    bool sees_releases = limit_bytes > 0 && bj_pages_start(&refusal);
    if (!sees_releases) {
        bj_counters_set_uncached(refusal.text);
    }
    bj_cache_open(bj_session_transport(), limit_bytes, sees_releases);
}

static int open_session(const struct bj_settings *settings, int rank, int ranks, struct bj_error *error)
{
    int server = bj_session_open(settings, rank, ranks, error);
    if (server >= 0 && settings->policy.mode == BJ_MODE_AUTO &&
        !(bj_session_has_ballots() && bj_session_has_collectives())) {
        snprintf(error->text, sizeof error->text, "it is too old for the mode auto");
        server = -1;
    }
    if (server >= 0) {
        open_cache(settings->cache_bytes);
    }
    state = server >= 0 ? BJ_SERVERS_CONNECTED : BJ_SERVERS_ABSENT;
    return server;
}

/* A launcher may put off starting servers that would share the program's cores. */
static void ask_for_servers(void)
{
    static bool asked;
    if (!asked) {
        asked = true;
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s.wanted", expected.settings.servers_file);
        close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
    }
}

/* Returns false if there is no file yet. `line` is empty if the file has none for this rank's server. */
static bool read_announcement(char line[BJ_TEXT_BYTES])
{
    FILE *file = fopen(expected.settings.servers_file, "re");
    if (file == NULL) {
        ask_for_servers();
        return false;
    }
    line[0] = '\0';
    for (int number = 0; number <= expected.server && strncmp(line, NONE, strlen(NONE)) != 0; number++) {
        if (fgets(line, BJ_TEXT_BYTES, file) == NULL) {
            line[0] = '\0';
            break;
        }
    }
    fclose(file);
    line[strcspn(line, ",\r\n")] = '\0';
    return true;
}

static int connect_as_announced(const char *line, int timeout_ms, struct bj_error *error)
{
    state = BJ_SERVERS_ABSENT;
    if (strncmp(line, NONE, strlen(NONE)) == 0) {
        snprintf(error->text, sizeof error->text, "%s", line + strlen(NONE));
        return -1;
    }
    if (strstr(line, "://") == NULL) {
        snprintf(error->text, sizeof error->text, "BLUEJAY_SERVERS_FILE has no address for server %d", expected.server);
        return -1;
    }
    struct bj_settings settings = expected.settings;
    settings.servers = line;
    settings.connect_timeout_ms = timeout_ms;
    int server = open_session(&settings, expected.rank, expected.ranks, error);
    if (server >= 0 && server != expected.server) {
        snprintf(error->text, sizeof error->text, "it is server %d, but BLUEJAY_SERVER_NUMBERS says %d", server,
                 expected.server);
        state = BJ_SERVERS_ABSENT;
        return -1;
    }
    return server;
}

int bj_servers_expect(const struct bj_settings *settings, int rank, int ranks, struct bj_error *error)
{
    if (settings->server_numbers == NULL) {
        snprintf(error->text, sizeof error->text, "BLUEJAY_SERVERS_FILE is set, but BLUEJAY_SERVER_NUMBERS is not");
        return -1;
    }
    char number[BJ_TEXT_BYTES];
    bj_settings_deal(settings->server_numbers, rank, ranks, number);
    expected.settings = *settings;
    expected.settings.servers_file = absolute_copy_of(settings->servers_file);
    expected.settings.secret = copy_of(settings->secret);
    expected.rank = rank;
    expected.ranks = ranks;
    expected.server = (int)strtol(number, NULL, 10);
    state = BJ_SERVERS_AWAITED;
    return expected.server;
}

int bj_servers_connect(const struct bj_settings *settings, int rank, int ranks, struct bj_error *error)
{
    if (settings->servers != NULL || settings->servers_file == NULL) {
        return open_session(settings, rank, ranks, error);
    }
    if (bj_servers_expect(settings, rank, ranks, error) < 0) {
        return -1;
    }
    char line[BJ_TEXT_BYTES] = NONE "the servers did not start in time";
    for (int64_t deadline_ns = bj_clock_ns() + START_TIMEOUT_NS;
         !read_announcement(line) && bj_clock_ns() < deadline_ns;) {
        usleep(NAP_US);
    }
    return connect_as_announced(line, settings->connect_timeout_ms, error);
}

void bj_servers_give_up(void)
{
    bj_session_leave();
    bj_servers_close();
}

enum bj_servers_state bj_servers_state(void)
{
    if (state == BJ_SERVERS_CONNECTED && !bj_session_is_open()) {
        state = BJ_SERVERS_LOST;
    }
    return state;
}

void bj_servers_try_connect(void)
{
    char line[BJ_TEXT_BYTES];
    struct bj_error error;
    if (state != BJ_SERVERS_AWAITED || !read_announcement(line) ||
        connect_as_announced(line, expected.settings.late_connect_timeout_ms, &error) >= 0) {
        return;
    }
    bj_session_abandon(error.text);
    if (strncmp(line, NONE, strlen(NONE)) != 0) {
        struct bj_fault fault;
        bj_fault_set(&fault, BJ_FAULT_PEER_LOST, "rank %d cannot reach its server: %s", expected.rank, error.text);
        bj_counters_set_lost(fault.cause);
    }
}

void bj_servers_abandon(const char *cause)
{
    bj_counters_set_lost(bj_servers_state() == BJ_SERVERS_LOST && *bj_session_loss() != '\0' ? bj_session_loss()
                                                                                             : cause);
    bj_session_abandon(cause);
    state = BJ_SERVERS_LOST;
}

void bj_servers_close(void)
{
    state = BJ_SERVERS_ABSENT;
    bj_allocation_unpin_all();
    bj_cache_close();
    bj_session_close();
    bj_pages_stop();
}
