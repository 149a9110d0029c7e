#include "offload/profile.h"

#include "base.h"
#include "offload/timeline.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* Calls are settled this many at a time. One that outlasts so many others is credited with only its later work. */
#define BATCH_CALLS 4096

/* Enough for Bluejay's own, another tool's and those of MPI's Fortran bindings. */
#define MOST_FRAMES 16

struct bj_profile_row {
    uint64_t key;
    struct bj_profile_row *next;
    enum bluejay_collective collective;
    enum bj_form form;
    bool blocking;
    bool persistent;
    int members;
    char *object; /* the file that holds the call site, or NULL */
    uintptr_t offset;
    bool in_bindings; /* the site is in MPI's own library for Fortran, and the program's is further up the stack */

    uint64_t least_block_bytes;
    uint64_t most_block_bytes;
    uint64_t calls;
    uint64_t bytes;
    int64_t exposed_ns;
    int64_t work_ns;
    int64_t hideable_ns;
};

static struct {
    char *path; /* NULL if there is nowhere to write */
    int ranks;
    int64_t started_ns;

    pthread_mutex_t lock; /* guards the rest, and the rows */
    void *rows_by_key;
    struct bj_profile_row *rows;
    struct bj_timed_call *batch;
    int batch_calls;
    int64_t settled_until_ns;
} profile = {.lock = PTHREAD_MUTEX_INITIALIZER};

void bj_profile_start(const char *folder, int rank, int ranks)
{
    char absolute[PATH_MAX];
    mkdir(folder, ACCESSPERMS);
    if (realpath(folder, absolute) == NULL || access(absolute, W_OK) != 0 ||
        asprintf(&profile.path, "%s/profile-%d", absolute, rank) < 0) {
        bj_log("cannot write in %s: %m; BLUEJAY_PROFILE must name a writable folder", folder);
        profile.path = NULL;
    } else {
        /* Should this run not finish, an earlier one's file must not pass for its own. */
        unlink(profile.path);
    }
    profile.ranks = ranks;
    profile.batch = bj_allocate(BATCH_CALLS, sizeof *profile.batch);
    profile.started_ns = profile.settled_until_ns = bj_clock_ns();
}

/* Done at a row's first call, since the object may be unloaded before the end. */
static void locate(const void *caller, struct bj_profile_row *row)
{
    Dl_info symbol;
    struct link_map *object = NULL;
    if (caller != NULL && dladdr1(caller, &symbol, (void **)&object, RTLD_DL_LINKMAP) != 0 && object != NULL) {
        row->object = realpath(object->l_name[0] != '\0' ? object->l_name : "/proc/self/exe", NULL);
        row->offset = (uintptr_t)caller - object->l_addr;
        row->in_bindings =
            strstr(object->l_name, "/libmpichfort.") != NULL || strstr(object->l_name, "/libmpifort.") != NULL;
    }
}

/* Called with the lock, which it gives up meanwhile: the loader's own may be held by a thread that is in a call. */
static struct bj_profile_row *add_row(uint64_t key, const struct bj_call *call, int members, const void *site)
{
    pthread_mutex_unlock(&profile.lock);
    struct bj_profile_row *row = bj_allocate(1, sizeof *row);
    *row = (struct bj_profile_row){.key = key,
                                   .collective = call->collective,
                                   .form = call->form,
                                   .persistent = call->kept != NULL,
                                   .blocking = call->request == NULL,
                                   .members = members,
                                   .least_block_bytes = UINT64_MAX};
    locate(site, row);
    pthread_mutex_lock(&profile.lock);
    struct bj_profile_row *added = bj_tree_add(&profile.rows_by_key, row);
    if (added == row) {
        row->next = profile.rows;
        profile.rows = row;
    } else {
        free(row->object);
        free(row);
    }
    return added;
}

static struct bj_profile_row *row_at(const void *site, uint64_t shape, const struct bj_call *call, int members)
{
    uint64_t key = bj_hash((uintptr_t)site, shape);
    struct bj_profile_row *row = bj_tree_find(&profile.rows_by_key, key);
    return row != NULL ? row : add_row(key, call, members, site);
}

/* Called with the lock, as add_row is. */
static struct bj_profile_row *find_row(uint64_t shape, const struct bj_call *call, int members)
{
    struct bj_profile_row *row = row_at(call->caller, shape, call, members);
    if (!row->in_bindings) {
        return row;
    }
    void *frames[MOST_FRAMES];
    pthread_mutex_unlock(&profile.lock);
    int count = backtrace(frames, MOST_FRAMES);
    pthread_mutex_lock(&profile.lock);
    int at = 0;
    while (at < count && frames[at] != call->caller) {
        at++;
    }
    while (row->in_bindings && ++at < count) {
        row = row_at(frames[at], shape, call, members);
    }
    return row;
}

static int blocks_of(enum bluejay_collective collective, int members)
{
    return collective == BLUEJAY_BROADCAST ? 1 : MAX(members, 1);
}

struct bj_profile_row *bj_profile_find(const struct bj_call *call, int members)
{
    uint64_t block_bytes = bj_call_sent_bytes(call, members) / blocks_of(call->collective, members);
    uint64_t size_class = block_bytes > 0 ? 64 - __builtin_clzll(block_bytes) : 0;
    uint64_t kind = call->collective << 4 | call->form << 2 | (call->kept != NULL) << 1 | (call->request == NULL);
    pthread_mutex_lock(&profile.lock);
    struct bj_profile_row *row = find_row((uint64_t)members << 16 | size_class << 8 | kind, call, members);
    pthread_mutex_unlock(&profile.lock);
    return row;
}

void bj_profile_count(struct bj_profile_row *row, const struct bj_call *call)
{
    uint64_t bytes = bj_call_sent_bytes(call, row->members);
    uint64_t block_bytes = bytes / blocks_of(call->collective, row->members);
    pthread_mutex_lock(&profile.lock);
    row->calls++;
    row->bytes += bytes;
    row->least_block_bytes = MIN(row->least_block_bytes, block_bytes);
    row->most_block_bytes = MAX(row->most_block_bytes, block_bytes);
    pthread_mutex_unlock(&profile.lock);
}

static double weight_of(const struct bj_timed_call *call)
{
    const struct bj_profile_row *row = call->owner;
    return (double)row->most_block_bytes * blocks_of(row->collective, row->members) + 1;
}

static int64_t unhidden_ns(const struct bj_timed_call *call)
{
    return ((const struct bj_profile_row *)call->owner)->blocking ? 0 : call->exposed_ns - call->hideable_ns;
}

/*
 * A wait moves all calls in flight, so the first of a burst is exposed for the others too. Shared out by bytes, more of
 * that time may fit behind work, which all of the burst together has `span_ns` for, less what is exposed.
 */
static void settle_burst(struct bj_timed_call *calls, int count, int64_t span_ns)
{
    double weight = 0;
    int64_t exposed_ns = 0;
    int64_t hidden_ns = 0;
    int64_t left_ns = 0;
    for (int i = 0; i < count; i++) {
        weight += weight_of(&calls[i]);
        exposed_ns += calls[i].exposed_ns;
        hidden_ns += calls[i].hideable_ns;
        left_ns += unhidden_ns(&calls[i]);
    }
    int64_t fits_ns = 0;
    for (int i = 0; i < count; i++) {
        fits_ns += MIN((int64_t)((double)exposed_ns * weight_of(&calls[i]) / weight), calls[i].work_ns);
    }
    int64_t more_ns = MIN(fits_ns, span_ns - exposed_ns) - hidden_ns;
    for (int i = 0; i < count && more_ns > 0 && left_ns > 0; i++) {
        calls[i].hideable_ns += (int64_t)((double)unhidden_ns(&calls[i]) * MIN(1, (double)more_ns / (double)left_ns));
    }
}

/* A burst lasts for as long as any call is in flight. */
static void settle_bursts(struct bj_timed_call *calls, int count, int64_t since_ns)
{
    for (int end = count, first = count; end > 0; end = first) {
        int64_t begun_ns = calls[--first].posted_ns;
        while (first > 0 && calls[first - 1].ended_ns > begun_ns) {
            first--;
            begun_ns = MIN(begun_ns, calls[first].posted_ns);
        }
        if (end - first > 1) {
            settle_burst(&calls[first], end - first, calls[end - 1].ended_ns - MAX(begun_ns, since_ns));
        }
    }
}

static void settle_batch(void)
{
    bj_timeline_settle(profile.batch, profile.batch_calls, profile.settled_until_ns);
    settle_bursts(profile.batch, profile.batch_calls, profile.settled_until_ns);
    for (int i = 0; i < profile.batch_calls; i++) {
        const struct bj_timed_call *call = &profile.batch[i];
        struct bj_profile_row *row = call->owner;
        row->exposed_ns += call->exposed_ns;
        if (!row->blocking) {
            row->work_ns += call->work_ns;
            row->hideable_ns += call->hideable_ns;
        }
        profile.settled_until_ns = MAX(profile.settled_until_ns, call->ended_ns);
    }
    profile.batch_calls = 0;
}

void bj_profile_add(struct bj_profile_row *row, int64_t posted_ns, int64_t ended_ns, int64_t exposed_ns)
{
    pthread_mutex_lock(&profile.lock);
    int at = profile.batch_calls++;
    for (; at > 0 && profile.batch[at - 1].ended_ns > ended_ns; at--) {
        profile.batch[at] = profile.batch[at - 1];
    }
    profile.batch[at] = (struct bj_timed_call){
        .posted_ns = posted_ns, .ended_ns = ended_ns, .exposed_ns = MAX(exposed_ns, 0), .owner = row};
    if (profile.batch_calls == BATCH_CALLS) {
        settle_batch();
    }
    pthread_mutex_unlock(&profile.lock);
}

static void write_row(FILE *file, const struct bj_profile_row *row)
{
    static const char *const suffixes[] = {[BJ_FORM_EVEN] = "", [BJ_FORM_V] = "v", [BJ_FORM_W] = "w"};
    static const char *const names[][2] = {[BLUEJAY_ALLTOALL] = {"Ialltoall", "Alltoall"},
                                           [BLUEJAY_BROADCAST] = {"Ibcast", "Bcast"},
                                           [BLUEJAY_ALLGATHER] = {"Iallgather", "Allgather"}};
    fprintf(file, "MPI_%s%s%s %d", names[row->collective][row->blocking || row->persistent], suffixes[row->form],
            row->persistent ? "_init" : "", row->members);
    fprintf(file, " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64, row->least_block_bytes, row->most_block_bytes,
            row->calls, row->bytes);
    fprintf(file, " %" PRId64 " %" PRId64 " %" PRId64, row->exposed_ns, row->work_ns, row->hideable_ns);
    bool fits_a_line = row->object != NULL && strpbrk(row->object, "\r\n") == NULL;
    fprintf(file, " %" PRIuPTR " %s\n", row->offset, fits_a_line ? row->object : "");
}

/* The command's RankProfile reads this. The last line shows that the file is whole. */
static bool write_file(FILE *file, int64_t run_ns)
{
    fprintf(file, "bluejay-profile 1 %d %" PRId64 "\n", profile.ranks, run_ns);
    for (const struct bj_profile_row *row = profile.rows; row != NULL; row = row->next) {
        if (row->calls > 0) {
            write_row(file, row);
        }
    }
    fputs("end\n", file);
    return fclose(file) == 0;
}

void bj_profile_write(void)
{
    if (profile.path == NULL) {
        return;
    }
    int64_t run_ns = bj_clock_ns() - profile.started_ns;
    pthread_mutex_lock(&profile.lock);
    settle_batch();
    FILE *file = fopen(profile.path, "we");
    if (file == NULL || !write_file(file, run_ns)) {
        bj_log("cannot write %s: %m; BLUEJAY_PROFILE must name a writable folder", profile.path);
    }
    pthread_mutex_unlock(&profile.lock);
}
