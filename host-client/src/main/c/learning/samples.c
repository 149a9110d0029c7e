#include "learning/samples.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>

void bj_samples_reset(struct bj_samples *samples, int warm_ups)
{
    samples->added = 0;
    samples->warm_ups = warm_ups + 1;
}

void bj_samples_add(struct bj_samples *samples, struct bj_sample sample)
{
    if (samples->warm_ups > 0) {
        samples->warm_ups--;
        samples->added = 0;
    }
    samples->latest[samples->added++ % BJ_SAMPLES] = sample;
}

static int count_of(const struct bj_samples *samples)
{
    return (int)MIN(samples->added, BJ_SAMPLES);
}

static bool are_alike(uint64_t size, uint64_t other)
{
    return MAX(size, other) - MIN(size, other) <= MIN(size, other) / 2;
}

static int compare(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/*
 * Without the largest, since noise only ever adds time. A median would miss the few calls of a batch whose waits do the
 * waiting for all.
 */
static int64_t trimmed_mean(int64_t *values, int count)
{
    qsort(values, count, sizeof *values, compare);
    int kept = count == 1 ? 1 : count - MAX(count / 12, 1);
    int64_t sum = 0;
    for (int i = 0; i < kept; i++) {
        sum += values[i];
    }
    return sum / kept;
}

static struct bj_timing mean_at(const struct bj_samples *samples, uint64_t size)
{
    int64_t totals_ns[BJ_SAMPLES];
    int64_t exposed_ns[BJ_SAMPLES];
    int count = 0;
    for (int i = 0; i < count_of(samples); i++) {
        if (are_alike(samples->latest[i].size, size)) {
            totals_ns[count] = MAX(samples->latest[i].timing.total_ns, 1);
            exposed_ns[count++] = samples->latest[i].timing.exposed_ns;
        }
    }
    return count == 0 ? (struct bj_timing){0}
                      : (struct bj_timing){trimmed_mean(totals_ns, count), trimmed_mean(exposed_ns, count)};
}

struct bj_timing bj_samples_typical(const struct bj_samples *samples, const struct bj_samples *mix,
                                    const struct bj_samples *also_in)
{
    struct bj_timing sum = {0};
    struct bj_timing timing = {0};
    int count = 0;
    for (int i = 0; i < count_of(mix); i++) {
        uint64_t size = mix->latest[i].size;
        if (i == 0 || size != mix->latest[i - 1].size) {
            timing = mean_at(also_in, size).total_ns > 0 ? mean_at(samples, size) : (struct bj_timing){0};
        }
        sum.total_ns += timing.total_ns;
        sum.exposed_ns += timing.exposed_ns;
        count += timing.total_ns > 0;
    }
    return count == 0 ? sum : (struct bj_timing){sum.total_ns / count, sum.exposed_ns / count};
}
