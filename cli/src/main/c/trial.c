#include "trial.h"

#include "span.h"
#include "world.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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

static int compare(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static int64_t median_ns(struct estimate *estimate)
{
    qsort(estimate->times_ns, estimate->count, sizeof estimate->times_ns[0], compare);
    return estimate->times_ns[estimate->count / 2];
}

static int64_t estimate_pure_ns(struct bj_trial *trial, int contender)
{
    struct estimate estimate = {0};
    bj_contender_begin_turn(&trial->field->contenders[contender], trial->buffers);
    while (add_timing(&estimate, trial->time_pure(trial, contender))) {
    }
    bj_contender_end_turn(&trial->field->contenders[contender]);
    return median_ns(&estimate);
}

static int64_t estimate_work_ns(struct bj_trial *trial, int64_t amount)
{
    struct estimate estimate = {0};
    while (add_timing(&estimate, trial->time_work(trial, amount))) {
    }
    return median_ns(&estimate);
}

/* Work has a cost that no amount changes, such as the ranks' skew, so scaling the amount only closes in on the time. */
static int64_t calibrate_work(struct bj_trial *trial, int64_t target_ns)
{
    int64_t amount = 1;
    for (int refinement = 0; refinement < MAX_REFINEMENTS; refinement++) {
        double scale = (double)target_ns / (double)estimate_work_ns(trial, amount);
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

static void play_round(struct bj_trial *trial, int samples)
{
    for (int contender = 0; contender < trial->field->count; contender++) {
        bj_contender_begin_turn(&trial->field->contenders[contender], trial->buffers);
        for (int sample = 0; sample < samples; sample++) {
            trial->take_sample(trial, contender);
        }
        bj_contender_end_turn(&trial->field->contenders[contender]);
    }
}

static int clamp(int64_t value, int least, int most)
{
    return value < least ? least : value > most ? most : (int)value;
}

void bj_trial_run(struct bj_trial *trial, int samples)
{
    if (trial->time_work != NULL) {
        /* Open MPI comes last, since Bluejay's first calls may move the buffers into huge pages for all. */
        for (int contender = trial->field->count - 1; contender >= 0; contender--) {
            trial->pure_ns[contender] = estimate_pure_ns(trial, contender);
        }
        trial->fixed_work = calibrate_work(trial, trial->pure_ns[0]);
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
        struct bj_span span = bj_span_begin();
        play_round(trial, per_turn);
        spent_ns += bj_span_end(span).elapsed_ns;
        taken += per_turn;
    }
}

void bj_trial_report(const struct bj_trial *trial, int contender, const char *metric, int64_t value)
{
    if (bj_world.rank == 0) {
        printf("sample %s %d %s %s %" PRId64 "\n", trial->workload, trial->buffers->block_bytes,
               trial->field->contenders[contender].name, metric, value);
    }
}
