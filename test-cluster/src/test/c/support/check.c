#include "check.h"

#include "layout.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CASE_DEADLINE_S = 400, /* the longest cases take 150 s where four tests share two slow cores */
    FAILURES_SHOWN = 3,    /* for each rank and case */
};

static const char *current = "start";
static atomic_int failures;

void check_fail(const char *file, int line, const char *format, ...)
{
    if (failures++ >= FAILURES_SHOWN) {
        return;
    }
    char message[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    fprintf(stderr, "%s: rank %d at %s:%d: %s\n", current, world_rank(), file, line, message);
}

void check_abort(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s: %s:%d needs %s (errno %d)\n", current, file, line, condition, errno);
    abort();
}

bool check_has_failed(void)
{
    return failures > 0;
}

bool check_run(const struct test_case *test)
{
    current = test->name;
    failures = 0;
    alarm(CASE_DEADLINE_S);
    test->run();
    layouts_free();
    int all_failures = failures;
    PMPI_Allreduce(MPI_IN_PLACE, &all_failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (world_rank() == 0) {
        printf("%s %s\n", all_failures == 0 ? "passed" : "failed", test->name);
    }
    return all_failures == 0;
}

void make_shared_file(char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/bluejay-case-XXXXXX", P_tmpdir);
    REQUIRE(world_rank() != 0 || close(mkstemp(path)) == 0);
    PMPI_Bcast(path, PATH_MAX, MPI_CHAR, 0, MPI_COMM_WORLD);
}

int world_rank(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int world_size(void)
{
    int size;
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}
