#include "tasks.h"

#include "persistent.h"
#include "stopwatch.h"
#include "work.h"
#include "workload.h"
#include "world.h"

struct call {
    struct bj_timing timing;
    int64_t posting_ns; /* the mean over the ranks */
};

static void do_nothing(int64_t amount)
{
    (void)amount;
}

static struct call time_call(struct bj_workload *workload, int variant, void (*meanwhile)(int64_t), int64_t amount)
{
    struct bj_buffers *buffers = workload->buffers;
    const struct bj_variant *caller = &workload->comparison.variants[variant];
    bj_buffers_fill(buffers);
    struct bj_stopwatch stopwatch = bj_stopwatch_start();
    caller->post(buffers);
    int64_t posting_ns = bj_now_ns() - stopwatch.start_ns;
    meanwhile(amount);
    caller->wait();
    struct bj_timing timing = bj_stopwatch_stop(stopwatch);
    bj_buffers_check(buffers, caller->name);
    return (struct call){.timing = timing, .posting_ns = bj_mean_over_ranks(posting_ns)};
}

static struct bj_timing time_steps(int64_t steps)
{
    struct bj_stopwatch stopwatch = bj_stopwatch_start();
    bj_work_do_steps(steps);
    return bj_stopwatch_stop(stopwatch);
}

static int64_t time_pure(struct bj_workload *workload, int variant)
{
    return time_call(workload, variant, do_nothing, 0).timing.elapsed_ns;
}

static int64_t time_work(struct bj_workload *workload, int64_t steps)
{
    (void)workload;
    return time_steps(steps).elapsed_ns;
}

static void sample_pure(struct bj_workload *workload, int variant)
{
    struct bj_calls before = bj_world_calls();
    bj_workload_report(workload, variant, "PURE", time_pure(workload, variant));
    bj_workload_report_calls(workload, variant, before);
}

/* Mode auto learns about each request by itself, and may leave this one to the host. */
static void sample_start(struct bj_workload *workload, int variant)
{
    bj_buffers_fill(workload->buffers);
    bj_buffers_copy_own_block(workload->buffers);
    struct bj_calls before = bj_world_calls();
    struct bj_stopwatch stopwatch = bj_stopwatch_start();
    bj_persistent_start(BJ_WITHOUT_OWN_BLOCK);
    int64_t start_ns = bj_now_ns() - stopwatch.start_ns;
    bj_work_do_steps(workload->fixed_work); /* as when posting is timed */
    bj_persistent_wait(BJ_WITHOUT_OWN_BLOCK);
    bj_stopwatch_stop(stopwatch);
    bj_buffers_check(workload->buffers, bj_persistent_variant->name);
    int64_t mean_ns = bj_mean_over_ranks(start_ns);
    if (bj_world_calls_since(before).offloaded > 0) {
        bj_workload_report(workload, variant, "START", mean_ns);
    }
}

static void sample_all(struct bj_workload *workload, int variant)
{
    sample_pure(workload, variant);

    struct call fixed = time_call(workload, variant, bj_work_do_steps, workload->fixed_work);
    bj_workload_report(workload, variant, "OVERALL", fixed.timing.elapsed_ns);
    bj_workload_report(workload, variant, "OVERALL_CPU", fixed.timing.cpu_ns);
    bj_workload_report(workload, variant, "POSTING", fixed.posting_ns);

    int64_t compute_ns = workload->pure_ns[variant];
    struct call clocked = time_call(workload, variant, bj_work_pass_time, compute_ns);
    bj_workload_report(workload, variant, "EXPOSED", clocked.timing.elapsed_ns - compute_ns);

    if (variant == 0) {
        struct bj_timing alone = time_steps(workload->fixed_work);
        bj_workload_report(workload, variant, "WORK", alone.elapsed_ns);
        bj_workload_report(workload, variant, "WORK_CPU", alone.cpu_ns);
    }
    if (workload->comparison.variants[variant].post == bj_persistent_variant->post) {
        sample_start(workload, variant);
    }
}

/* A delay needs no calibrating. */
static int64_t time_delay(struct bj_workload *workload, int64_t delay_ns)
{
    (void)workload;
    return delay_ns;
}

static void sample_late_rank(struct bj_workload *workload, int variant)
{
    sample_pure(workload, variant);

    const struct bj_variant *caller = &workload->comparison.variants[variant];
    int64_t delay_ns = workload->fixed_work;
    bj_buffers_fill(workload->buffers);
    struct bj_stopwatch stopwatch = bj_stopwatch_start();
    bj_work_delay_last_rank(delay_ns);
    bj_variant_exchange(caller, workload->buffers);
    bj_workload_report(workload, variant, "OVERALL", bj_stopwatch_stop(stopwatch).elapsed_ns);
    bj_buffers_check(workload->buffers, caller->name);
    if (variant == 0) {
        bj_workload_report(workload, variant, "WORK", delay_ns);
    }
}

void bj_one_call_check(int block_bytes)
{
    struct bj_buffers buffers = bj_buffers_allocate(BLUEJAY_ALLTOALL, block_bytes);
    bj_buffers_fill(&buffers);
    bj_variant_exchange(bj_bluejay_variant, &buffers);
    bj_buffers_check(&buffers, bj_bluejay_variant->name);
    bj_buffers_free(&buffers);
}

static void measure(struct bj_workload workload, struct bj_subject subject, int block_bytes, int samples)
{
    struct bj_buffers buffers = bj_buffers_allocate(subject.collective, block_bytes);
    workload.comparison = bj_comparison_of(subject.collective, subject.form);
    workload.buffers = &buffers;
    workload.time_pure = time_pure;
    if (subject.form == BJ_PERSISTENT) {
        bj_persistent_open(&buffers);
    }
    bj_workload_measure(&workload, samples);
    if (subject.form == BJ_PERSISTENT) {
        bj_persistent_close();
    }
    bj_buffers_free(&buffers);
}

void bj_one_call_measure(struct bj_subject subject, int block_bytes, int samples)
{
    struct bj_workload workload = {.name = subject.name, .take_sample = sample_pure};
    if (subject.form != BJ_BLOCKING) {
        workload.time_work = time_work;
        workload.take_sample = sample_all;
    }
    measure(workload, subject, block_bytes, samples);
}

void bj_one_call_measure_late_rank(struct bj_subject subject, int block_bytes, int samples)
{
    struct bj_workload workload = {.name = "LATE_RANK", .time_work = time_delay, .take_sample = sample_late_rank};
    measure(workload, subject, block_bytes, samples);
}
