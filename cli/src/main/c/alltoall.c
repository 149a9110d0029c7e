#include "tasks.h"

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
    const struct bj_variant *caller = &workload->comparison->variants[variant];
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

    const struct bj_variant *caller = &workload->comparison->variants[variant];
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

void bj_alltoall_check(int block_bytes)
{
    struct bj_buffers buffers = bj_buffers_allocate(block_bytes);
    bj_buffers_fill(&buffers);
    bj_variant_exchange(bj_bluejay_variant, &buffers);
    bj_buffers_check(&buffers, bj_bluejay_variant->name);
    bj_buffers_free(&buffers);
}

static void measure(struct bj_workload workload, int block_bytes, int samples)
{
    struct bj_buffers buffers = bj_buffers_allocate(block_bytes);
    workload.buffers = &buffers;
    workload.time_pure = time_pure;
    bj_workload_measure(&workload, samples);
    bj_buffers_free(&buffers);
}

void bj_alltoall_measure(int block_bytes, int samples)
{
    measure((struct bj_workload){.name = "ALLTOALL",
                                 .comparison = &bj_nonblocking_comparison,
                                 .time_work = time_work,
                                 .take_sample = sample_all},
            block_bytes, samples);
}

void bj_alltoall_measure_blocking(int block_bytes, int samples)
{
    measure((struct bj_workload){.name = "ALLTOALL", .comparison = &bj_blocking_comparison, .take_sample = sample_pure},
            block_bytes, samples);
}

void bj_alltoall_measure_late_rank(int block_bytes, int samples)
{
    measure((struct bj_workload){.name = "LATE_RANK",
                                 .comparison = &bj_nonblocking_comparison,
                                 .time_work = time_delay,
                                 .take_sample = sample_late_rank},
            block_bytes, samples);
}
