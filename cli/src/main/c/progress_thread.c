#include "progress_thread.h"

#include "post.h"
#include "world.h"

#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static pthread_t thread;
static sem_t wake_ups;
static atomic_bool awake;
static atomic_bool stopping;
static struct bj_buffers handed_over;
static atomic_bool pending;

static void poll_pending(void)
{
    static MPI_Request request;
    static bool posted;
    if (!pending) {
        return;
    }
    if (!posted) {
        bj_post(BJ_HOST_MPI, &handed_over, &request);
    }
    int done = 0;
    bj_world.test(&request, &done, MPI_STATUS_IGNORE);
    posted = !done;
    if (done) {
        pending = false;
    }
}

static void *drive(void *unused)
{
    while (!stopping) {
        sem_wait(&wake_ups);
        while (awake) {
            poll_pending();
            sched_yield();
        }
    }
    return unused;
}

static cpu_set_t parse_cores(const char *list)
{
    cpu_set_t cores;
    if (strcmp(list, "any") == 0) {
        /* Beyond the core that mpirun has bound the rank to. The kernel keeps to those that the job may use. */
        memset(&cores, 0xff, sizeof cores);
        return cores;
    }
    CPU_ZERO(&cores);
    for (const char *next = list; *next != '\0'; next += *next == ',') {
        size_t core = strtoul(next, NULL, 10);
        CPU_SET(core, &cores);
        next += strcspn(next, ",");
    }
    return cores;
}

void bj_progress_thread_start(const char *cores)
{
    cpu_set_t allowed = parse_cores(cores);
    sem_init(&wake_ups, 0, 0);
    int error = pthread_create(&thread, NULL, drive, NULL);
    if (error == 0) {
        error = pthread_setaffinity_np(thread, sizeof allowed, &allowed);
    }
    if (error != 0) {
        bj_world_fail("cannot start a progress thread on cores %s: %s", cores, strerror(error));
    }
}

void bj_progress_thread_stop(void)
{
    stopping = true;
    sem_post(&wake_ups);
    pthread_join(thread, NULL);
    sem_destroy(&wake_ups);
}

void bj_progress_thread_wake(void)
{
    awake = true;
    sem_post(&wake_ups);
}

void bj_progress_thread_rest(void)
{
    awake = false;
}

void bj_progress_thread_hand_over(const struct bj_buffers *buffers)
{
    handed_over = *buffers;
    pending = true;
}

void bj_progress_thread_await(void)
{
    while (pending) {
        sched_yield();
    }
}
