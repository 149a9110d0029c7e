/*
 * A rank of `bluejay bench`. It only measures: rank 0 prints raw samples, from which the launcher makes the report.
 * `bluejay doctor` uses it for checked calls.
 */
#include "progress_thread.h"
#include "stopwatch.h"
#include "tasks.h"
#include "world.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define USAGE                                                                                                          \
    "usage: bluejay-bench SAMPLES PROGRESS_CORES CLOCK COLLECTIVE FORM [call=BYTES | late-rank=BYTES | "               \
    "transpose]...; or check BYTES...; or sweep MODE SECONDS SLICES CLOCK [HABIT BYTES AMOUNT]..."

static long parse_long(const char *text, long least, long most)
{
    char *rest = NULL;
    long number = strtol(text, &rest, 10);
    if (rest == text || *rest != '\0' || number < least || number > most) {
        bj_world_fail("'%s' is not a number from %ld to %ld; " USAGE, text, least, most);
    }
    return number;
}

static int parse_number(const char *text, int least)
{
    return (int)parse_long(text, least, INT_MAX);
}

static void choose_clock(const char *name)
{
    if (strcmp(name, "shared-clock") == 0) {
        bj_stopwatch_share_clock();
    }
}

static int parse_choice(const char *text, const char *const names[])
{
    for (int i = 0; names[i] != NULL; i++) {
        if (strcmp(text, names[i]) == 0) {
            return i;
        }
    }
    bj_world_fail("cannot measure '%s'; " USAGE, text);
}

static struct bj_subject parse_subject(const char *collective, const char *form)
{
    static const char *const collectives[] = {
        [BLUEJAY_ALLTOALL] = "ALLTOALL", [BLUEJAY_BROADCAST] = "BROADCAST", [BLUEJAY_ALLGATHER] = "ALLGATHER", NULL};
    static const char *const forms[] = {
        [BJ_NONBLOCKING] = "NONBLOCKING", [BJ_PERSISTENT] = "PERSISTENT", [BJ_BLOCKING] = "BLOCKING", NULL};
    return (struct bj_subject){parse_choice(collective, collectives), parse_choice(form, forms), collective};
}

static void measure(struct bj_subject subject, const char *task, int samples)
{
    const char *equals = strchr(task, '=');
    if (strcmp(task, "transpose") == 0) {
        bj_transpose_measure(samples);
    } else if (equals != NULL && strncmp(task, "call=", equals + 1 - task) == 0) {
        bj_one_call_measure(subject, parse_number(equals + 1, 1), samples);
    } else if (equals != NULL && strncmp(task, "late-rank=", equals + 1 - task) == 0) {
        bj_one_call_measure_late_rank(subject, parse_number(equals + 1, 1), samples);
    } else {
        bj_world_fail("cannot measure '%s'; " USAGE, task);
    }
}

static void measure_all(int argc, char **argv)
{
    int samples = parse_number(argv[1], 0);
    choose_clock(argv[3]);
    struct bj_subject subject = parse_subject(argv[4], argv[5]);
    bj_progress_thread_start(argv[2]);
    bj_warm_up(subject);
    for (int task = 6; task < argc; task++) {
        measure(subject, argv[task], samples);
    }
    bj_progress_thread_stop();
}

static void sweep_all(int argc, char **argv)
{
    struct bj_sweep sweep = {.learns = strcmp(argv[2], "auto") == 0,
                             .loop_ns = parse_number(argv[3], 1) * INT64_C(1000000000),
                             .slices = parse_number(argv[4], 1)};
    choose_clock(argv[5]);
    if (sweep.learns) {
        bj_wait_cost_measure("BEFORE");
    } else {
        bj_warm_up((struct bj_subject){.collective = BLUEJAY_ALLTOALL, .form = BJ_NONBLOCKING});
    }
    for (int word = 6; word < argc; word += 3) {
        const struct bj_habit *habit = bj_habit_named(argv[word]);
        if (habit == NULL) {
            bj_world_fail("there is no habit '%s'; " USAGE, argv[word]);
        }
        bj_sweep_measure(&sweep, habit, parse_number(argv[word + 1], 1), parse_long(argv[word + 2], 0, LONG_MAX));
    }
    if (sweep.learns) {
        bj_wait_cost_measure_beside_call("DURING");
        bj_wait_cost_measure("AFTER");
    }
}

static void report_library(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    PMPI_Get_library_version(version, &length);
    if (bj_world.rank == 0) {
        printf("mpi-library %.*s\n", (int)strcspn(version, "\n"), version);
    }
}

int bj_bench_main(int argc, char **argv)
{
    /* mpirun gives a rank a terminal, to which each line would be written between two timed calls. */
    static char output[1 << 16];
    setvbuf(stdout, output, _IOFBF, sizeof output);

    bj_world_join(&argc, &argv);
    report_library();
    bj_world_await_servers();
    if (argc >= 3 && strcmp(argv[1], "check") == 0) {
        for (int size = 2; size < argc; size++) {
            bj_one_call_check(parse_number(argv[size], 1));
        }
    } else if (argc >= 6 && argc % 3 == 0 && strcmp(argv[1], "sweep") == 0) {
        sweep_all(argc, argv);
    } else if (argc >= 6) {
        measure_all(argc, argv);
    } else {
        bj_world_fail(USAGE);
    }
    fflush(stdout);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
