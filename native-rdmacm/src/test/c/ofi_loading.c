/* What libfabric, and the thread that serves it, do to the process that they run in. */
#include "processes.h"

#include <dlfcn.h>
#include <glob.h>

static bool is_loaded(void)
{
    return dlopen("libfabric.so.1", RTLD_NOW | RTLD_NOLOAD) != NULL;
}

static void loading_changes_no_signal_handler(void)
{
    struct sigaction before[NSIG] = {0};
    signal(SIGSEGV, _exit);
    for (int number = 1; number < NSIG; number++) {
        sigaction(number, NULL, &before[number]);
    }
    struct bj_transport *local = NULL;
    CHECK(bj_transport_open("local", DEADLINE_MS, &local, &error) == 0 && !is_loaded());
    listen_at("", DEADLINE_MS);
    CHECK(is_loaded() && getenv("FI_MR_CACHE_MAX_COUNT") == NULL);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction after = {0};
        sigaction(number, NULL, &after);
        CHECK(after.sa_handler == before[number].sa_handler);
    }
}

/* The caller has put something else in the library's place. */
static void a_missing_library_matters_only_to_ofi(void)
{
    struct bj_transport *transport = NULL;
    CHECK(bj_transport_open(provider, DEADLINE_MS, &transport, &error) < 0);
    CHECK(strstr(error.text, "install the package libfabric1") != NULL);
    CHECK(bj_transport_open("local", DEADLINE_MS, &transport, &error) == 0);
}

/* Reads the number after `field` in the status of the progress thread, or returns UINT64_MAX if there is none. */
static uint64_t thread_status(const char *field, int base)
{
    glob_t threads;
    CHECK(glob("/proc/self/task/*/status", 0, NULL, &threads) == 0);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char status[8192] = "";
        FILE *file = fopen(threads.gl_pathv[i], "r");
        CHECK(file != NULL && fread(status, 1, sizeof status - 1, file) > 0 && fclose(file) == 0);
        if (strstr(status, "bluejay-ofi") != NULL && strstr(status, field) != NULL) {
            globfree(&threads);
            return strtoull(strstr(status, field) + strlen(field), NULL, base);
        }
    }
    return UINT64_MAX;
}

static bool thread_sleeps_for_a_while(struct end *host)
{
    uint64_t wakeups = thread_status("\nvoluntary_ctxt_switches:", 10);
    for (int nap = 0; nap < 30; nap++) {
        idle(host);
    }
    return thread_status("State:\tS", 10) != UINT64_MAX && thread_status("\nvoluntary_ctxt_switches:", 10) == wakeups;
}

static void host_watches_its_thread(void)
{
    struct end host = connect_after(1, DEADLINE_MS);
    say(&host, "!", 1);
    while (!thread_sleeps_for_a_while(&host)) {
    }
    uint64_t blocked = thread_status("SigBlk:", 16);
    for (int number = 1; number <= SIGSYS; number++) {
        CHECK((blocked >> (number - 1) & 1) == (number != SIGKILL && number != SIGSTOP));
    }
    bj_transport_close(host.transport);
    while (thread_status("SigBlk:", 16) != UINT64_MAX) {
        sched_yield();
    }
}

static void the_thread_sleeps_takes_no_signal_and_ends(void)
{
    pid_t host = start(host_watches_its_thread);
    struct end server = listen_at("", DEADLINE_MS);
    while (next_event(&server).kind != BJ_EVENT_LOST) {
    }
    CHECK(status_of(host) == 0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(loading_changes_no_signal_handler),
        CASE(a_missing_library_matters_only_to_ofi),
        CASE(the_thread_sleeps_takes_no_signal_and_ends),
        {0},
    };
    return run_case(cases, argc, argv);
}
