#include "counters.h"

#include "base.h"
#include "transport.h"

#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Each reads well after a number, as in "4 below threshold". */
static const char *const decision_names[BJ_DECISIONS] = {
    [BJ_OFFLOADED] = "offloaded",
    [BJ_FAILED] = "failed",
    [BJ_REDONE] = "redone by the host",
    [BJ_AFTER_LOSS] = "after a loss",
    [BJ_LEARNING] = "while learning",
    [BJ_WAITS_AT_ONCE] = "as the program waits at once",
    [BJ_NOTHING_TO_HIDE] = "as nothing is left to hide",
    [BJ_SLOWER] = "as offload was slower",
    [BJ_UNSEEN_MAKING] = "on a communicator made past Bluejay",
    [BJ_PROFILING] = "while profiling",
    [BJ_BELOW_THRESHOLD] = "below threshold",
    [BJ_SMALL_BROADCAST] = "too small to gain",
    [BJ_INSIDE_MPI] = "made by the MPI library itself",
    [BJ_BEHIND_TOOL] = "persistent, with another tool in front",
    [BJ_OLDER_SERVERS] = "with older servers",
    [BJ_WITHIN_ONE_NODE] = "within one node",
    [BJ_BLOCKING] = "blocking",
    [BJ_INTERCOMMUNICATOR] = "on an intercommunicator",
    [BJ_BEYOND_WORLD] = "with processes of another run",
    [BJ_NULL_COMMUNICATOR] = "on a null communicator",
    [BJ_TURNED_OFF] = "with mode off",
    [BJ_NO_SERVERS] = "with no servers",
    [BJ_OTHER_MPI] = "with another MPI library",
    [BJ_NOT_STARTED] = "without MPI_Init",
};

/* What begins each collective's lines. */
static const char *const prefixes[BJ_COLLECTIVE_KINDS] = {
    [BLUEJAY_ALLTOALL] = "",
    [BLUEJAY_BROADCAST] = "broadcast ",
    [BLUEJAY_ALLGATHER] = "allgather ",
};

static _Atomic uint64_t registrations;
static _Atomic uint64_t registered_bytes;
static char uncached_cause[BJ_TEXT_BYTES];
static char loss_cause[BJ_TEXT_BYTES];
static BJ_THREAD_LOCAL bool last_call_offloaded;

/* The last one stands for all that find no room. */
#define REASONS 8
struct reason {
    uint64_t count;
    char text[BJ_TEXT_BYTES];
};

static struct tally {
    _Atomic uint64_t calls[BJ_DECISIONS];
    _Atomic uint64_t direct;
    struct reason staged[REASONS];
    struct reason redone[REASONS];
} tallies[BJ_COLLECTIVE_KINDS];

static char path[PATH_MAX];
static pid_t writer; /* 0 when there is nothing to write. A forked child is not the writer */

void bj_counters_add_call(enum bluejay_collective collective, enum bj_decision decision)
{
    if (collective == BLUEJAY_ALLTOALL) {
        last_call_offloaded = decision == BJ_OFFLOADED;
    }
    tallies[collective].calls[decision]++;
}

void bj_counters_add_failure(enum bluejay_collective collective)
{
    tallies[collective].calls[BJ_OFFLOADED]--;
    tallies[collective].calls[BJ_FAILED]++;
}

void bj_counters_add_direct(enum bluejay_collective collective)
{
    tallies[collective].direct++;
}

static void add_reason(struct reason reasons[REASONS], const char *text)
{
    struct reason *entry = reasons;
    struct reason *last = &reasons[REASONS - 1];
    while (entry != last && entry->count > 0 && strcmp(entry->text, text) != 0) {
        entry++;
    }
    if (entry->count++ == 0) {
        snprintf(entry->text, sizeof entry->text, "%s", entry == last ? "for other reasons" : text);
    }
}

void bj_counters_add_staged(enum bluejay_collective collective, const char *reason)
{
    add_reason(tallies[collective].staged, reason);
}

void bj_counters_add_redo(enum bluejay_collective collective, const char *cause)
{
    tallies[collective].calls[BJ_OFFLOADED]--;
    tallies[collective].calls[BJ_REDONE]++;
    add_reason(tallies[collective].redone, cause);
}

void bj_counters_set_lost(const char *cause)
{
    if (loss_cause[0] == '\0') {
        snprintf(loss_cause, sizeof loss_cause, "%s", cause);
    }
}

void bj_counters_set_uncached(const char *cause)
{
    snprintf(uncached_cause, sizeof uncached_cause, "%s", cause);
}

void bj_counters_add_registration(size_t bytes)
{
    registrations++;
    registered_bytes += bytes;
}

void bj_counters_remove_registration(size_t bytes)
{
    registered_bytes -= bytes;
}

void bj_counters_set_folder(const char *folder, int rank)
{
    if (folder != NULL) {
        snprintf(path, sizeof path, "%s/rank-%d", folder, rank);
        writer = getpid();
    }
}

bool bj_counters_have_reader(void)
{
    return path[0] != '\0';
}

static void write_reasons(FILE *file, const char *prefix, const char *word, const struct reason reasons[REASONS])
{
    for (int i = 0; i < REASONS && reasons[i].count > 0; i++) {
        fprintf(file, "%s%s %" PRIu64 " %s\n", prefix, word, reasons[i].count, reasons[i].text);
    }
}

/* All other lines begin with a word, so that the numbers which begin lines add up to the alltoall calls. */
static void write_tally(FILE *file, const char *prefix, const struct tally *tally)
{
    for (int decision = 0; decision < BJ_DECISIONS; decision++) {
        uint64_t count = tally->calls[decision];
        if (count > 0) {
            fprintf(file, "%s%" PRIu64 " %s\n", prefix, count, decision_names[decision]);
        }
    }
    if (tally->direct > 0) {
        fprintf(file, "%sdirect %" PRIu64 "\n", prefix, (uint64_t)tally->direct);
    }
    write_reasons(file, prefix, "staged", tally->staged);
    write_reasons(file, prefix, "redone", tally->redone);
}

static bool write_lines(FILE *file)
{
    for (int collective = 0; collective < BJ_COLLECTIVE_KINDS; collective++) {
        write_tally(file, prefixes[collective], &tallies[collective]);
    }
    if (loss_cause[0] != '\0') {
        fprintf(file, "lost 1 %s\n", loss_cause);
    }
    if (uncached_cause[0] != '\0') {
        fprintf(file, "uncached 1 %s\n", uncached_cause);
    }
    return fclose(file) == 0;
}

__attribute__((destructor)) void bj_counters_write(void)
{
    if (writer == 0 || writer != getpid()) {
        return;
    }
    writer = 0;
    FILE *file = fopen(path, "we");
    if (file == NULL || !write_lines(file)) {
        bj_log("cannot write %s: %m; BLUEJAY_TALLY must name a writable folder", path);
    }
}

int bluejay_last_call_offloaded(void)
{
    return last_call_offloaded;
}

static uint64_t all_calls(const struct tally *tally)
{
    uint64_t sum = 0;
    for (int decision = 0; decision < BJ_DECISIONS; decision++) {
        sum += tally->calls[decision];
    }
    return sum;
}

uint64_t bluejay_counter(enum bluejay_counter counter)
{
    return bluejay_collective_counter(BLUEJAY_ALLTOALL, counter);
}

uint64_t bluejay_collective_counter(enum bluejay_collective collective, enum bluejay_counter counter)
{
    if ((unsigned)collective >= BJ_COLLECTIVE_KINDS) {
        return 0;
    }
    const struct tally *tally = &tallies[collective];
    switch (counter) {
    case BLUEJAY_COUNTER_CALLS:
        return all_calls(tally);
    case BLUEJAY_COUNTER_OFFLOADED:
        return tally->calls[BJ_OFFLOADED];
    case BLUEJAY_COUNTER_FAILED:
        return tally->calls[BJ_FAILED];
    case BLUEJAY_COUNTER_REGISTRATIONS:
        return registrations;
    case BLUEJAY_COUNTER_REGISTERED_BYTES:
        return registered_bytes;
    case BLUEJAY_COUNTER_DIRECT:
        return tally->direct;
    }
    return 0;
}
