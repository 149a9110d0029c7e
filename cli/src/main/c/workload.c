#include "workload.h"

#include "stopwatch.h"
#include "world.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define BUDGET_NS INT64_C(1500000000)
#define MIN_ROUNDS 7
#define MAX_SAMPLES 200
#define MAX_SAMPLES_PER_TURN 5

/* An estimate is the median of as many timings as fit in its time, within these bounds. */
#define ESTIMATE_NS 50000000
#define MIN_TIMINGS 3
#define MAX_TIMINGS 31

#define CALIBRATION_TOLERANCE 0.03
#define MAX_REFINEMENTS 12

struct estimate {
    int count;
    int64_t spent_ns;
    int64_t times_ns[MAX_TIMINGS];
};

/* Returns whether the estimate wants another. */
static bool add_timing(struct estimate *estimate, int64_t elapsed_ns)
{
    estimate->times_ns[estimate->count++] = elapsed_ns;
    estimate->spent_ns += elapsed_ns;
    return estimate->count < MIN_TIMINGS || (estimate->count < MAX_TIMINGS && estimate->spent_ns < ESTIMATE_NS);
}

static int64_t estimate_pure_ns(struct bj_workload *workload, int variant)
{
    struct estimate estimate = {0};
    bj_variant_begin_turn(&workload->comparison.variants[variant], workload->buffers);
    while (add_timing(&estimate, workload->time_pure(workload, variant))) {
    }
    bj_variant_end_turn(&workload->comparison.variants[variant]);
    return bj_median_ns(estimate.times_ns, estimate.count);
}

static int64_t estimate_work_ns(struct bj_workload *workload, int64_t amount)
{
    struct estimate estimate = {0};
    while (add_timing(&estimate, workload->time_work(workload, amount))) {
    }
    return bj_median_ns(estimate.times_ns, estimate.count);
}

/* Work has a cost that no amount changes, such as the ranks' skew, so scaling the amount only closes in on the time. */
int64_t bj_workload_calibrate(struct bj_workload *workload, int64_t target_ns)
{
    int64_t amount = 1;
    for (int refinement = 0; refinement < MAX_REFINEMENTS; refinement++) {
        double scale = (double)target_ns / (double)estimate_work_ns(workload, amount);
        int64_t scaled = llround(fmax(1, scale * (double)amount));
        if (scaled == amount && scale > 1 + CALIBRATION_TOLERANCE) {
            scaled++;
        }
        if (scaled == amount || fabs(scale - 1) <= CALIBRATION_TOLERANCE) {
            return scaled;
        }
        amount = scaled;
    }
    return amount;
}

static void prepare_work(struct bj_workload *workload)
{
    struct bj_comparison *comparison = &workload->comparison;
    int64_t *pure_ns = workload->pure_ns;
    /* MPI's own comes last, since Bluejay's first calls may move the buffers into huge pages for all. */
    for (int variant = comparison->count - 1; variant >= 0; variant--) {
        pure_ns[variant] = estimate_pure_ns(workload, variant);
    }
    int better = 0;
    for (int variant = 1; variant < comparison->baselines; variant++) {
        better = pure_ns[variant] < pure_ns[better] ? variant : better;
    }
    for (int variant = 0; variant < comparison->count; variant++) {
        if (comparison->variants[variant].uses_progress_thread && comparison->variants[better].uses_chain) {
            comparison->variants[variant].uses_chain = true;
            pure_ns[variant] = estimate_pure_ns(workload, variant);
        }
    }
    workload->fixed_work = bj_workload_calibrate(workload, pure_ns[better]);
}

static void take_round(struct bj_workload *workload, int samples)
{
    for (int variant = 0; variant < workload->comparison.count; variant++) {
        bj_variant_begin_turn(&workload->comparison.variants[variant], workload->buffers);
        for (int sample = 0; sample < samples; sample++) {
            workload->take_sample(workload, variant);
        }
        bj_variant_end_turn(&workload->comparison.variants[variant]);
    }
}

static int clamp(int64_t value, int least, int most)
{
    return value < least ? least : value > most ? most : (int)value;
}

void bj_workload_measure(struct bj_workload *workload, int samples)
{
    if (workload->time_work != NULL) {
        prepare_work(workload);
    }
    int most = samples > 0 ? samples : MAX_SAMPLES;
    int64_t spent_ns = 0;
    for (int taken = 0, round = 0; taken < most; round++) {
        if (samples == 0 && round >= MIN_ROUNDS && spent_ns >= BUDGET_NS) {
            break;
        }
        /* Longer turns spend less of the time on pauses, but there must be time and samples for enough rounds. */
        int64_t affordable = round == 0 ? 1 : taken * BUDGET_NS / spent_ns;
        int per_turn = clamp((samples > 0 ? samples : affordable) / MIN_ROUNDS, 1, MAX_SAMPLES_PER_TURN);
        per_turn = clamp(per_turn, 1, most - taken);
        struct bj_stopwatch stopwatch = bj_stopwatch_start();
        take_round(workload, per_turn);
        spent_ns += bj_stopwatch_stop(stopwatch).elapsed_ns;
        taken += per_turn;
    }
}

void bj_workload_report(const struct bj_workload *workload, int variant, const char *metric, int64_t value)
{
    if (bj_world.rank == 0) {
        printf("sample %s %d %s %s %" PRId64 "\n", workload->name, workload->buffers->block_bytes,
               workload->comparison.variants[variant].name, metric, value);
    }
}

void bj_workload_report_calls(const struct bj_workload *workload, int variant, struct bj_calls before)
{
    struct bj_calls calls = bj_world_calls_since(before);
    bj_workload_report(workload, variant, "OFFLOADED_CALLS", calls.offloaded);
    bj_workload_report(workload, variant, "DIRECT_CALLS", calls.direct);
}
