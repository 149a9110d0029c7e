#include "offload/persistent.h"

#include "base.h"
#include "offload/offload.h"
#include "offload/stopwatch.h"

#include <pthread.h>
#include <stdlib.h>

struct bj_persistent {
    uint64_t key; /* first, since it is what the tree compares */
    MPI_Request handle;
    MPI_Request stand_in; /* or BJ_NO_HANDLE */
    struct bj_call call;
    struct bj_kept_call kept;

    /* While a wait names it. */
    bool in_wait;
    int index;
    struct bj_persistent *next;
};

atomic_int bj_persistent_requests;
atomic_int bj_persistent_stand_ins;

static bool is_forbidden;

/* Apart from the library's lock, whose holder may be pinning gigabytes. */
static pthread_mutex_t tree_lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

void bj_persistent_forbid(void)
{
    is_forbidden = true;
}

static void set_stand_in(struct bj_persistent *persistent, MPI_Request stand_in)
{
    bj_persistent_stand_ins += (stand_in != BJ_NO_HANDLE) - (persistent->stand_in != BJ_NO_HANDLE);
    persistent->stand_in = stand_in;
}

/* The host's request may never have been started. A null one means the same to a wait, in every MPI. */
static void mark_inactive(struct bj_persistent *persistent)
{
    set_stand_in(persistent, BJ_HOSTMPI_SKIPS_UNSTARTED ? BJ_NO_HANDLE : bj_mpi.request_null);
}

void bj_persistent_add(const struct bj_call *call, MPI_Request handle)
{
    if (is_forbidden) {
        bj_counters_add_call(call->collective, BJ_BEHIND_TOOL);
        return;
    }
    struct bj_persistent *freed_unseen = bj_persistent_find(handle);
    if (freed_unseen != NULL) {
        bj_persistent_free(freed_unseen);
    }
    struct bj_persistent *persistent = bj_allocate(1, sizeof *persistent);
    persistent->key = (uintptr_t)handle;
    persistent->handle = handle;
    persistent->call = *call;
    persistent->call.request = &persistent->stand_in;
    mark_inactive(persistent);
    bj_offload_keep(&persistent->call, &persistent->kept);
    pthread_mutex_lock(&tree_lock);
    bj_tree_add(&tree, persistent);
    pthread_mutex_unlock(&tree_lock);
    bj_persistent_requests++;
}

struct bj_persistent *bj_persistent_find(MPI_Request handle)
{
    pthread_mutex_lock(&tree_lock);
    struct bj_persistent *persistent = bj_tree_find(&tree, (uintptr_t)handle);
    pthread_mutex_unlock(&tree_lock);
    return persistent;
}

/* MPI forbids starting or freeing an active request, but the servers must never be left with memory that has gone. */
static void finish(struct bj_persistent *persistent)
{
    MPI_Request stand_in = persistent->stand_in;
    int done = stand_in == BJ_NO_HANDLE || stand_in == bj_mpi.request_null;
    while (!done && bj_mpi.Test(&stand_in, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS) {
        bj_hostmpi_progress();
    }
    set_stand_in(persistent, BJ_NO_HANDLE);
}

int bj_persistent_start(struct bj_persistent *persistent, int (*start_on_host)(const void *context),
                        const void *context)
{
    finish(persistent);
    struct bj_call *call = &persistent->call;
    call->stopwatch = NULL;
    int status = MPI_SUCCESS;
    bool offloaded = bj_offload_try(call, &status);
    if (offloaded) {
        bj_persistent_stand_ins++;
    } else {
        status = start_on_host(context);
    }
    if (call->stopwatch != NULL) {
        bj_stopwatch_on_return(call->stopwatch, status, offloaded ? &persistent->stand_in : &persistent->handle);
    }
    return status;
}

void bj_persistent_free(struct bj_persistent *persistent)
{
    finish(persistent);
    pthread_mutex_lock(&tree_lock);
    bj_tree_remove(&tree, persistent->key);
    pthread_mutex_unlock(&tree_lock);
    bj_persistent_requests--;
    bj_offload_drop(&persistent->kept);
    free(persistent);
}

MPI_Request bj_persistent_stand_in_for(MPI_Request handle)
{
    const struct bj_persistent *persistent = bj_persistent_find(handle);
    return persistent != NULL && persistent->stand_in != BJ_NO_HANDLE ? persistent->stand_in : handle;
}

struct bj_persistent *bj_persistent_put_stand_ins(struct bj_handles handles)
{
    struct bj_persistent *replaced = NULL;
    pthread_mutex_lock(&tree_lock);
    for (int i = 0; i < bj_handles_count(handles); i++) {
        struct bj_persistent *persistent = bj_tree_find(&tree, (uintptr_t)bj_handles_get(handles, i));
        if (persistent != NULL && persistent->stand_in != BJ_NO_HANDLE && !persistent->in_wait) {
            bj_handles_set(handles, i, persistent->stand_in);
            persistent->in_wait = true;
            persistent->index = i;
            persistent->next = replaced;
            replaced = persistent;
        }
    }
    pthread_mutex_unlock(&tree_lock);
    return replaced;
}

void bj_persistent_put_back(struct bj_handles handles, struct bj_persistent *replaced)
{
    for (; replaced != NULL; replaced = replaced->next) {
        if (bj_handles_get(handles, replaced->index) != replaced->stand_in) {
            mark_inactive(replaced);
        }
        bj_handles_set(handles, replaced->index, replaced->handle);
        replaced->in_wait = false;
    }
}
