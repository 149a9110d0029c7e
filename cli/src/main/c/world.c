#include "world.h"

#include "bluejay.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Enough for the few calls of one sample, on buffers of 2 GiB over a slow link. */
#define DEADLINE_SECONDS 1800

#define NAP_US 10000
#define NO_SERVERS "none "

struct bj_world bj_world;

static __typeof__(bluejay_collective_counter) *counter;

void bj_world_join(int *argc, char ***argv)
{
    bj_world_stay_alive();
    int provided = MPI_THREAD_SINGLE;
    MPI_Init_thread(argc, argv, MPI_THREAD_SERIALIZED, &provided);
    PMPI_Comm_rank(MPI_COMM_WORLD, &bj_world.rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &bj_world.ranks);
    if (provided < MPI_THREAD_SERIALIZED) {
        bj_world_fail("the progress thread needs MPI_THREAD_SERIALIZED; use an MPI built with threads");
    }
    bj_world.wait = dlsym(RTLD_DEFAULT, "PMPI_Wait");
    bj_world.test = dlsym(RTLD_DEFAULT, "PMPI_Test");
    counter = dlsym(RTLD_DEFAULT, "bluejay_collective_counter");
    if (counter == NULL) {
        bj_world_fail("libbluejay is not preloaded; start this program through bluejay bench");
    }
}

void bj_world_await_servers(void)
{
    const char *path = getenv("BLUEJAY_SERVERS_FILE");
    if (path == NULL || *path == '\0') {
        return;
    }
    char request[PATH_MAX];
    snprintf(request, sizeof request, "%s.wanted", path);
    close(creat(request, S_IRUSR | S_IWUSR));
    FILE *file = NULL;
    while ((file = fopen(path, "re")) == NULL) {
        usleep(NAP_US);
    }
    char line[200];
    if (fgets(line, sizeof line, file) != NULL && strncmp(line, NO_SERVERS, strlen(NO_SERVERS)) == 0) {
        line[strcspn(line, "\n")] = '\0';
        bj_world_fail("there are no servers to measure: %s", line + strlen(NO_SERVERS));
    }
    fclose(file);
}

void bj_world_fail(const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fprintf(stderr, "bluejay: rank %d: %s\n", bj_world.rank, cause);
    PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    _exit(EXIT_FAILURE);
}

void *bj_world_allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (memory == NULL) {
        bj_world_fail("cannot allocate %zu bytes; measure smaller blocks or fewer ranks", bytes);
    }
    return memory;
}

struct bj_calls bj_world_calls(void)
{
    struct bj_calls calls = {0};
    for (enum bluejay_collective collective = BLUEJAY_ALLTOALL; collective <= BLUEJAY_ALLGATHER; collective++) {
        calls.offloaded += (int64_t)counter(collective, BLUEJAY_COUNTER_OFFLOADED);
        calls.direct += (int64_t)counter(collective, BLUEJAY_COUNTER_DIRECT);
    }
    return calls;
}

struct bj_calls bj_world_calls_since(struct bj_calls before)
{
    struct bj_calls now = bj_world_calls();
    return (struct bj_calls){now.offloaded - before.offloaded, now.direct - before.direct};
}

void bj_world_stay_alive(void)
{
    alarm(DEADLINE_SECONDS);
}
