#include "offload/stopwatch.h"

#include "base.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

struct bj_stopwatch {
    uint64_t request; /* first, since it is what the tree compares */
    int64_t posted_ns;
    int64_t exposed_ns;         /* its share of the waits that name it */
    int64_t earlier_exposed_ns; /* `all_exposed_ns` at its post */

    struct bj_profile_row *row; /* or else: */
    struct bj_chooser *choosers[1 + BJ_TUTORS];
    bool offloaded;
    uint64_t size;

    /* While a wait names it. That may come to us twice, from Fortran and from C. */
    bool in_wait;
    int index;
    struct bj_stopwatch *next;
};

atomic_int bj_stopwatches_running;

/* In all timed posts and waits. MPI advances every call in each, so a learner counts them for every call in flight. */
static _Atomic int64_t all_exposed_ns;

/* Apart from the library's lock, whose holder may be pinning gigabytes. */
static pthread_mutex_t tree_lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

struct bj_stopwatch *bj_stopwatch_start(struct bj_chooser *chooser, const struct bj_tutors *tutors, uint64_t size)
{
    struct bj_stopwatch *stopwatch = bj_allocate(1, sizeof *stopwatch);
    stopwatch->offloaded = chooser->learner.way == BJ_BY_SERVERS;
    stopwatch->size = size;
    bj_lock();
    for (int i = 0; i <= BJ_TUTORS && chooser != NULL; i++) {
        bj_chooser_retain(chooser);
        bj_learner_on_posted(&chooser->learner);
        stopwatch->choosers[i] = chooser;
        chooser = tutors != NULL && i < BJ_TUTORS ? tutors->of[i] : NULL;
    }
    bj_unlock();
    stopwatch->earlier_exposed_ns = all_exposed_ns;
    stopwatch->posted_ns = bj_clock_ns();
    return stopwatch;
}

struct bj_stopwatch *bj_stopwatch_start_for_profile(struct bj_profile_row *row)
{
    struct bj_stopwatch *stopwatch = bj_allocate(1, sizeof *stopwatch);
    stopwatch->row = row;
    stopwatch->posted_ns = bj_clock_ns();
    return stopwatch;
}

/* `ended_ns` is 0 if the call has failed, or its end was not seen. */
static void end(struct bj_stopwatch *stopwatch, int64_t ended_ns)
{
    if (stopwatch->row == NULL) {
        int64_t total_ns = ended_ns - stopwatch->posted_ns;
        int64_t exposed_ns = all_exposed_ns - stopwatch->earlier_exposed_ns;
        struct bj_sample sample = {{total_ns, MIN(exposed_ns, total_ns)}, stopwatch->size};
        bj_lock();
        for (int i = 0; i <= BJ_TUTORS && stopwatch->choosers[i] != NULL; i++) {
            bj_learner_on_ended(&stopwatch->choosers[i]->learner, stopwatch->offloaded, ended_ns != 0 ? &sample : NULL);
            bj_chooser_release(stopwatch->choosers[i]);
        }
        bj_unlock();
    } else if (ended_ns != 0) {
        bj_profile_add(stopwatch->row, stopwatch->posted_ns, ended_ns, stopwatch->exposed_ns);
    }
    free(stopwatch);
}

/* Returns a stopwatch that is left over, or NULL. A handle that has one already was freed by a call that we did not
 * see. */
static struct bj_stopwatch *enter(struct bj_stopwatch *stopwatch)
{
    pthread_mutex_lock(&tree_lock);
    struct bj_stopwatch *old = bj_tree_add(&tree, stopwatch);
    if (old == stopwatch) {
        bj_stopwatches_running++;
        old = NULL;
    } else if (old->in_wait) {
        old = stopwatch;
    } else {
        bj_tree_remove(&tree, old->request);
        bj_tree_add(&tree, stopwatch);
    }
    pthread_mutex_unlock(&tree_lock);
    return old;
}

void bj_stopwatch_on_return(struct bj_stopwatch *stopwatch, int status, const MPI_Request *request)
{
    int64_t now_ns = bj_clock_ns();
    stopwatch->exposed_ns = now_ns - stopwatch->posted_ns;
    all_exposed_ns += stopwatch->exposed_ns;
    if (status != MPI_SUCCESS || request == NULL) {
        end(stopwatch, status == MPI_SUCCESS ? now_ns : 0);
        return;
    }
    stopwatch->request = (uintptr_t)*request;
    struct bj_stopwatch *left_over = enter(stopwatch);
    if (left_over != NULL) {
        end(left_over, 0);
    }
}

void bj_stopwatch_enter_wait(struct bj_timed_wait *wait)
{
    pthread_mutex_lock(&tree_lock);
    for (int i = 0; i < bj_handles_count(wait->requests) && wait->count < bj_stopwatches_running; i++) {
        struct bj_stopwatch *stopwatch = bj_tree_find(&tree, (uintptr_t)bj_handles_get(wait->requests, i));
        if (stopwatch != NULL && !stopwatch->in_wait) {
            stopwatch->in_wait = true;
            stopwatch->index = i;
            stopwatch->next = wait->first;
            wait->first = stopwatch;
            wait->count++;
        }
    }
    pthread_mutex_unlock(&tree_lock);
    if (wait->count > 0) {
        wait->begun_ns = bj_clock_ns();
    }
}

static bool is_among(struct bj_endings endings, struct bj_handles requests, int index)
{
    bool found = endings.all || bj_handles_get(requests, index) == bj_mpi.request_null;
    for (int i = 0; !found && i < endings.count; i++) {
        found = endings.indices[i] == index + requests.in_fortran;
    }
    return found;
}

void bj_stopwatch_leave_wait(const struct bj_timed_wait *wait, struct bj_endings endings)
{
    if (wait->count == 0) {
        return;
    }
    int64_t now_ns = bj_clock_ns();
    all_exposed_ns += now_ns - wait->begun_ns;
    for (struct bj_stopwatch *stopwatch = wait->first, *next = NULL; stopwatch != NULL; stopwatch = next) {
        next = stopwatch->next;
        stopwatch->exposed_ns += (now_ns - wait->begun_ns) / wait->count;
        bool has_ended = is_among(endings, wait->requests, stopwatch->index);
        pthread_mutex_lock(&tree_lock);
        stopwatch->in_wait = false;
        if (has_ended) {
            bj_tree_remove(&tree, stopwatch->request);
            bj_stopwatches_running--;
        }
        pthread_mutex_unlock(&tree_lock);
        if (has_ended) {
            end(stopwatch, now_ns);
        }
    }
}
