#include "alltoall.h"

#include "span.h"
#include "trial.h"
#include "work.h"
#include "world.h"

struct alltoall {
    struct bj_trial trial;
    struct bj_buffers buffers;
};

struct call {
    struct bj_timing timing;
    int64_t posting_ns; /* the mean over the ranks */
};

static void do_nothing(int64_t amount)
{
    (void)amount;
}

static struct call time_call(struct bj_trial *trial, int contender, void (*meanwhile)(int64_t), int64_t amount)
{
    struct bj_buffers *buffers = &((struct alltoall *)trial)->buffers;
    const struct bj_contender *caller = &trial->field->contenders[contender];
    bj_buffers_fill(buffers);
    struct bj_span span = bj_span_begin();
    caller->post(buffers);
    int64_t posting_ns = bj_now_ns() - span.start_ns;
    meanwhile(amount);
    caller->wait();
    struct bj_timing timing = bj_span_end(span);
    bj_buffers_check(buffers, caller->name);
    return (struct call){.timing = timing, .posting_ns = bj_mean_over_ranks(posting_ns)};
}

static struct bj_timing time_steps(int64_t steps)
{
    struct bj_span span = bj_span_begin();
    bj_work_do_steps(steps);
    return bj_span_end(span);
}

static int64_t time_pure(struct bj_trial *trial, int contender)
{
    return time_call(trial, contender, do_nothing, 0).timing.elapsed_ns;
}

static int64_t time_work(struct bj_trial *trial, int64_t steps)
{
    (void)trial;
    return time_steps(steps).elapsed_ns;
}

static void sample_pure(struct bj_trial *trial, int contender)
{
    int64_t offloaded_before = bj_world_offloaded_calls();
    bj_trial_report(trial, contender, "PURE", time_pure(trial, contender));
    bj_trial_report(trial, contender, "OFFLOADED_CALLS", bj_world_offloaded_calls() - offloaded_before);
}

static void sample_all(struct bj_trial *trial, int contender)
{
    sample_pure(trial, contender);

    struct call fixed = time_call(trial, contender, bj_work_do_steps, trial->fixed_work);
    bj_trial_report(trial, contender, "OVERALL", fixed.timing.elapsed_ns);
    bj_trial_report(trial, contender, "OVERALL_CPU", fixed.timing.cpu_ns);
    bj_trial_report(trial, contender, "POSTING", fixed.posting_ns);

    int64_t compute_ns = trial->pure_ns[contender];
    struct call clocked = time_call(trial, contender, bj_work_pass_time, compute_ns);
    bj_trial_report(trial, contender, "EXPOSED", clocked.timing.elapsed_ns - compute_ns);

    if (contender == 0) {
        struct bj_timing alone = time_steps(trial->fixed_work);
        bj_trial_report(trial, contender, "WORK", alone.elapsed_ns);
        bj_trial_report(trial, contender, "WORK_CPU", alone.cpu_ns);
    }
}

void bj_alltoall_check(int block_bytes)
{
    const struct bj_contender *bluejay = &bj_nonblocking_field.contenders[bj_nonblocking_field.count - 1];
    struct bj_buffers buffers = bj_buffers_allocate(block_bytes);
    bj_buffers_fill(&buffers);
    bj_contender_exchange(bluejay, &buffers);
    bj_buffers_check(&buffers, bluejay->name);
    bj_buffers_free(&buffers);
}

static void measure(struct bj_trial trial, int block_bytes, int samples)
{
    struct alltoall alltoall = {.trial = trial, .buffers = bj_buffers_allocate(block_bytes)};
    alltoall.trial.workload = "ALLTOALL";
    alltoall.trial.buffers = &alltoall.buffers;
    alltoall.trial.time_pure = time_pure;
    bj_trial_run(&alltoall.trial, samples);
    bj_buffers_free(&alltoall.buffers);
}

void bj_alltoall_measure(int block_bytes, int samples)
{
    measure((struct bj_trial){.field = &bj_nonblocking_field, .time_work = time_work, .take_sample = sample_all},
            block_bytes, samples);
}

void bj_alltoall_measure_blocking(int block_bytes, int samples)
{
    measure((struct bj_trial){.field = &bj_blocking_field, .take_sample = sample_pure}, block_bytes, samples);
}
