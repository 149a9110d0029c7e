/* One case of the sweep: a loop through libbluejay, in slices that alternate with the same loop past it. */
#include "tasks.h"

#include "habit.h"
#include "stopwatch.h"
#include "work.h"
#include "workload.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#define LEARNING_CALLS 40
#define WARM_UP_CALLS 2
#define LEAST_SETTLED_CALLS 10

#define PURE_ESTIMATE_NS 100000000
#define WORK_TIMING_NS 5000000

/* Well within a rank's deadline. */
#define LONGEST_BATCH_NS INT64_C(10000000000)

/* As in the launcher's Loop.java. A call may count in two. */
enum stage {
    WHOLE,
    LEARNED,
    SETTLED,
    UNCOUNTED,
    STAGES
};
static const char *const stage_names[] = {"WHOLE", "LEARNED", "SETTLED"};

struct tally {
    int64_t calls;
    int64_t elapsed_ns;
    struct bj_calls taken;
};

/* Times are the same on every rank, so all come to the same numbers of calls. */
struct trial {
    struct bj_workload workload; /* to calibrate the work */
    struct bj_loop loop;
    int64_t calls; /* through libbluejay */
    int64_t period_ns[BJ_SIDES];
    struct tally tallies[STAGES][BJ_SIDES];
};

static void add(struct tally *sum, struct tally more)
{
    sum->calls += more.calls;
    sum->elapsed_ns += more.elapsed_ns;
    sum->taken.offloaded += more.taken.offloaded;
    sum->taken.direct += more.taken.direct;
}

static void run_batch(struct trial *trial, enum stage stage, enum bj_side side, int64_t calls)
{
    bool has_learned = trial->calls >= LEARNING_CALLS;
    if (side == BJ_BLUEJAY) {
        calls = has_learned ? calls : MIN(calls, LEARNING_CALLS - trial->calls);
        trial->calls += calls;
    }
    struct bj_calls before = bj_world_calls();
    struct tally batch = {.calls = calls, .elapsed_ns = bj_loop_time(&trial->loop, side, calls)};
    batch.taken = bj_world_calls_since(before);
    trial->period_ns[side] = MAX(batch.elapsed_ns / calls, 1);
    add(&trial->tallies[stage][side], batch);
    if (has_learned) {
        add(&trial->tallies[LEARNED][side], batch);
    }
}

/* Brings the side's time in that stage close to `goal_ns`. No rank reads a clock within a batch. */
static void run_until(struct trial *trial, enum stage stage, enum bj_side side, int64_t goal_ns)
{
    const struct tally *tally = &trial->tallies[stage][side];
    int64_t slack_ns = (goal_ns - tally->elapsed_ns) / 8;
    while (tally->calls == 0 || goal_ns - tally->elapsed_ns > MAX(slack_ns, trial->period_ns[side] / 2)) {
        int64_t batch_ns = MIN(goal_ns - tally->elapsed_ns, LONGEST_BATCH_NS);
        run_batch(trial, stage, side, MAX(batch_ns / trial->period_ns[side], 1));
    }
}

/* The host's MPI has half a slice first and half a slice last, so that a steady drift cancels. */
static void alternate(struct trial *trial, enum stage stage, int64_t duration_ns, int slices)
{
    int64_t slice_ns = duration_ns / slices;
    for (int slice = 1; slice <= slices; slice++) {
        run_until(trial, stage, BJ_HOST_MPI, slice * slice_ns - slice_ns / 2);
        run_until(trial, stage, BJ_BLUEJAY, slice * slice_ns);
    }
    run_until(trial, stage, BJ_HOST_MPI, duration_ns);
}

/* In a loop, as the calls are timed: the ranks' skew at a barrier would swamp short work. */
static int64_t time_work(struct bj_workload *workload, int64_t steps)
{
    int64_t rounds = MAX(WORK_TIMING_NS / workload->pure_ns[0], 1);
    struct bj_stopwatch stopwatch = bj_stopwatch_start();
    for (int64_t round = 0; round < rounds; round++) {
        bj_work_do_steps(steps);
    }
    return MAX(bj_stopwatch_stop(stopwatch).elapsed_ns / rounds, 1);
}

static int64_t calibrate_filler(struct trial *trial)
{
    const struct tally *pure = &trial->tallies[UNCOUNTED][BJ_HOST_MPI];
    run_until(trial, UNCOUNTED, BJ_HOST_MPI, MAX(PURE_ESTIMATE_NS, 3 * trial->period_ns[BJ_HOST_MPI]));
    int64_t pure_ns = MAX(pure->elapsed_ns / pure->calls, 1);
    trial->workload = (struct bj_workload){.time_work = time_work, .pure_ns = {pure_ns}};
    return trial->loop.habit->filler == BJ_WORK ? bj_workload_calibrate(&trial->workload, pure_ns) : pure_ns;
}

static void warm_up(struct trial *trial, enum bj_side side)
{
    trial->period_ns[side] = MAX(bj_loop_time(&trial->loop, side, WARM_UP_CALLS) / WARM_UP_CALLS, 1);
}

static void report(const struct trial *trial, enum stage stage)
{
    const struct tally *host = &trial->tallies[stage][BJ_HOST_MPI];
    const struct tally *own = &trial->tallies[stage][BJ_BLUEJAY];
    if (bj_world.rank == 0) {
        printf("loop %s %d %s %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n",
               trial->loop.habit->name, trial->loop.buffers.block_bytes, stage_names[stage], trial->loop.amount,
               host->calls, host->elapsed_ns, own->calls, own->elapsed_ns, own->taken.offloaded, own->taken.direct);
    }
}

void bj_sweep_measure(const struct bj_sweep *sweep, const struct bj_habit *habit, int block_bytes, int64_t amount)
{
    struct trial trial = {.loop = bj_loop_open(habit, block_bytes)};
    warm_up(&trial, BJ_HOST_MPI);
    if (habit->filler != BJ_NO_FILLER) {
        trial.loop.amount = amount > 0 ? amount : calibrate_filler(&trial);
        warm_up(&trial, BJ_HOST_MPI);
    }
    if (sweep->learns) {
        trial.period_ns[BJ_BLUEJAY] = trial.period_ns[BJ_HOST_MPI];
        alternate(&trial, WHOLE, sweep->loop_ns, sweep->slices);
        if (trial.calls < LEARNING_CALLS) {
            run_batch(&trial, UNCOUNTED, BJ_BLUEJAY, LEARNING_CALLS);
        }
    } else {
        warm_up(&trial, BJ_BLUEJAY);
    }
    int64_t settled_ns = MAX(sweep->loop_ns / 2, LEAST_SETTLED_CALLS * trial.period_ns[BJ_HOST_MPI]);
    alternate(&trial, SETTLED, settled_ns, sweep->slices);
    for (enum stage stage = sweep->learns ? WHOLE : SETTLED; stage <= SETTLED; stage++) {
        report(&trial, stage);
    }
    fflush(stdout);
    bj_loop_close(&trial.loop);
}
