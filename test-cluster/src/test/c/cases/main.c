/*
 * Runs suites of cases against whichever libbluejay.so is preloaded or linked:
 *
 *     bluejay run -n 8 --nodes 3 --mode always -- cases SUITE...
 *     cases --list SUITE...
 *     cases --has-userfaultfd
 */
#include "exchange.h"

#include <linux/userfaultfd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

extern const struct test_case ARGUMENTS_CASES[], ARRIVAL_CASES[], AUTO_CASES[], BEHIND_TOOL_CASES[], BLOCKS_CASES[],
    CACHE_CASES[], COLLECTIVES_CASES[], COMMUNICATORS_CASES[], CYCLES_CASES[], DISAGREEMENTS_CASES[], FAILURES_CASES[],
    FATAL_CASES[], HELD_CASES[], HOST_CASES[], HUGE_CASES[], INSIDE_MPI_CASES[], INTERCOMMUNICATOR_CASES[],
    LARGE_COUNTS_CASES[], LEARNING_CASES[], LEARNING_OTHERS_CASES[], LIMITS_CASES[], LOCAL_CASES[], LOSS_CASES[],
    MEMORY_CASES[], PAGES_CASES[], PAST_LIMITS_CASES[], PERSISTENT_CASES[], PINNING_CASES[], PROBED_CASES[],
    PROGRESS_CASES[], RANDOM_CASES[], REJECTED_OTHERS_CASES[], REJECTIONS_CASES[], REQUESTS_CASES[], THREADS_CASES[],
    TYPES_CASES[], UCX_CASES[], UNCOPYABLE_CASES[], UNDUMPABLE_CASES[], UNDUMPABLE_LATER_CASES[], UNPINNABLE_CASES[],
    VALGRIND_CASES[];

static const struct suite {
    const char *name;
    const struct test_case *cases;
} SUITES[] = {
    {"arguments", ARGUMENTS_CASES},
    {"arrival", ARRIVAL_CASES},
    {"auto", AUTO_CASES},
    {"behind-tool", BEHIND_TOOL_CASES},
    {"blocks", BLOCKS_CASES},
    {"cache", CACHE_CASES},
    {"collectives", COLLECTIVES_CASES},
    {"communicators", COMMUNICATORS_CASES},
    {"cycles", CYCLES_CASES},
    {"disagreements", DISAGREEMENTS_CASES},
    {"failures", FAILURES_CASES},
    {"fatal", FATAL_CASES},
    {"held", HELD_CASES},
    {"host", HOST_CASES},
    {"huge", HUGE_CASES},
    {"inside-mpi", INSIDE_MPI_CASES},
    {"intercommunicator", INTERCOMMUNICATOR_CASES},
    {"large-counts", LARGE_COUNTS_CASES},
    {"learning", LEARNING_CASES},
    {"learning-others", LEARNING_OTHERS_CASES},
    {"limits", LIMITS_CASES},
    {"local", LOCAL_CASES},
    {"loss", LOSS_CASES},
    {"memory", MEMORY_CASES},
    {"pages", PAGES_CASES},
    {"past-limits", PAST_LIMITS_CASES},
    {"persistent", PERSISTENT_CASES},
    {"pinning", PINNING_CASES},
    {"probed", PROBED_CASES},
    {"progress", PROGRESS_CASES},
    {"random", RANDOM_CASES},
    {"rejected-others", REJECTED_OTHERS_CASES},
    {"rejections", REJECTIONS_CASES},
    {"requests", REQUESTS_CASES},
    {"threads", THREADS_CASES},
    {"types", TYPES_CASES},
    {"ucx", UCX_CASES},
    {"uncopyable", UNCOPYABLE_CASES},
    {"undumpable", UNDUMPABLE_CASES},
    {"undumpable-later", UNDUMPABLE_LATER_CASES},
    {"unpinnable", UNPINNABLE_CASES},
    {"valgrind", VALGRIND_CASES},
};

static const struct test_case *cases_of(const char *suite)
{
    for (int i = 0; i < LENGTH(SUITES); i++) {
        if (strcmp(SUITES[i].name, suite) == 0) {
            return SUITES[i].cases;
        }
    }
    fprintf(stderr, "there is no suite '%s'\n", suite);
    exit(EXIT_FAILURE);
}

static bool for_each_case(char **suites, bool (*action)(const struct test_case *test))
{
    bool all = true;
    for (; *suites != NULL; suites++) {
        for (const struct test_case *test = cases_of(*suites); test->name != NULL; test++) {
            all &= action(test);
        }
    }
    return all;
}

static bool print_name(const struct test_case *test)
{
    return puts(test->name) >= 0;
}

static void start_mpi(char **suites)
{
    for (; *suites != NULL; suites++) {
        if (cases_of(*suites) == UNDUMPABLE_CASES) {
            REQUIRE(prctl(PR_SET_DUMPABLE, 0UL) == 0);
        }
        if (cases_of(*suites) == THREADS_CASES) {
            int level;
            MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
            REQUIRE(level == MPI_THREAD_MULTIPLE);
            return;
        }
    }
    MPI_Init(NULL, NULL);
}

/* For comparison with the launcher's summary. */
static void print_offloaded_calls(void)
{
    static const char *const names[COLLECTIVES] = {"alltoall", "broadcast", "allgather"};
    for (int collective = 0; collective < COLLECTIVES; collective++) {
        long calls = exchanges_offloaded(collective);
        PMPI_Allreduce(MPI_IN_PLACE, &calls, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
        if (world_rank() == 0) {
            printf("checked %ld offloaded %s calls\n", calls, names[collective]);
        }
    }
}

int main(int argc, char **argv)
{
    setlinebuf(stdout);
    if (argc > 1 && strcmp(argv[1], "--list") == 0) {
        return for_each_case(argv + 2, print_name) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (argc > 1 && strcmp(argv[1], "--has-userfaultfd") == 0) {
        return syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    REQUIRE(bluejay_last_call_offloaded != NULL);
    start_mpi(argv + 1);
    bool passed = for_each_case(argv + 1, check_run);
    print_offloaded_calls();
    MPI_Finalize();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
