#include "learning/plan.h"

#include <stdlib.h>
#include <sys/param.h>

#define US INT64_C(1000)
#define MS INT64_C(1000000)

/* A ballot costs a rank some tens of microseconds. */
#define SPAN_NS (50 * MS)
#define IDLE_SPAN_NS (400 * MS)

/* Offload must win by a twentieth, so that noise does not favour it. And it costs about this much to post and end. */
#define MARGIN 20
#define OVERHEAD_NS (10 * US)

/* The way to the servers and back, which the work must hide too, and combining must make up for. */
#define ROUND_TRIP_NS (30 * US)

/* A trial has so many rounds of the calls that are in flight together, one to warm up; more if they are quick. */
#define TRIAL_ROUNDS 3
#define TRIAL_NS (5 * MS)

/* After a trial come so many times what it has lost, and at least the shortest rest. Both double with each loss. */
#define RESTS_PER_LOSS 32
#define RESTS_PER_LOSS_TO_OFFLOAD 128 /* the host needs no warming up, so a second try seldom differs */
#define SHORT_RESTS_PER_LOSS 8
#define SHORTEST_REST_NS (250 * MS)
#define MOST_DOUBLINGS 6

struct bj_plan bj_plan_initial(bool combines)
{
    return (struct bj_plan){.combines = combines, .span_ns = SPAN_NS};
}

static int64_t work_ns(struct bj_timing timing)
{
    return timing.total_ns - timing.exposed_ns;
}

static bool is_worth_it(int64_t gain_ns, struct bj_timing timing)
{
    return gain_ns > MAX(timing.total_ns / MARGIN, OVERHEAD_NS);
}

bool bj_plan_could_gain(const struct bj_plan *plan, struct bj_timing timing)
{
    int64_t hidden_ns = MIN(timing.exposed_ns, work_ns(timing) - ROUND_TRIP_NS);
    return is_worth_it(plan->combines ? MAX(hidden_ns, timing.exposed_ns - ROUND_TRIP_NS) : hidden_ns, timing);
}

uint64_t bj_plan_stride_at(const struct bj_plan *plan, int64_t period_ns)
{
    uint64_t stride = 1;
    while ((int64_t)stride < plan->span_ns / MAX(period_ns, 1)) {
        stride *= 2;
    }
    return stride;
}

static void rest(struct bj_plan *plan, int64_t loss_ns, struct bj_timing habit)
{
    plan->in_trial = false;
    plan->rested_ns = 0;
    int rests = plan->offloads ? RESTS_PER_LOSS_TO_OFFLOAD : RESTS_PER_LOSS;
    plan->rest_ns = MAX(loss_ns * rests, SHORTEST_REST_NS) << MIN(plan->lost_trials, MOST_DOUBLINGS);
    plan->short_rest_ns = MAX(loss_ns * SHORT_RESTS_PER_LOSS, SHORTEST_REST_NS);
    plan->habit = habit;
}

static void judge(struct bj_plan *plan, struct bj_timing steady, struct bj_timing trial, int64_t trial_calls)
{
    struct bj_timing host = plan->offloads ? trial : steady;
    struct bj_timing servers = plan->offloads ? steady : trial;
    bool offloads = servers.total_ns < host.total_ns - host.total_ns / MARGIN;
    bool trial_won = offloads != plan->offloads;
    plan->offloads = offloads;
    plan->lost_trials *= !trial_won;
    rest(plan, llabs(host.total_ns - servers.total_ns) * trial_calls, offloads ? servers : host);
    plan->lost_trials += !trial_won;
}

static bool habit_has_changed(struct bj_timing before, struct bj_timing now)
{
    return llabs(work_ns(now) - work_ns(before)) > before.total_ns / 3 ||
           llabs(now.exposed_ns - before.exposed_ns) > before.total_ns / 2;
}

static bool wants_trial(struct bj_plan *plan, struct bj_timing steady)
{
    if (plan->offloads && !plan->combines && !is_worth_it(work_ns(steady), steady)) {
        plan->offloads = false;
        plan->lost_trials = 0;
        plan->rest_ns = plan->short_rest_ns;
        return false;
    }
    if (!plan->offloads && !bj_plan_could_gain(plan, steady)) {
        return false;
    }
    return plan->rested_ns >= (habit_has_changed(plan->habit, steady) ? plan->short_rest_ns : plan->rest_ns);
}

bool bj_plan_revise(struct bj_plan *plan, uint64_t call, const uint64_t sums[BJ_NUMBERS], int members)
{
    int64_t means[BJ_NUMBERS];
    for (int i = 0; i < BJ_NUMBERS; i++) {
        means[i] = (int64_t)((sums[i] + members - 1) / members);
    }
    struct bj_timing steady = {means[BJ_STEADY_TOTAL_NS], means[BJ_STEADY_EXPOSED_NS]};
    plan->rested_ns += means[BJ_ELAPSED_NS];
    bool begins_trial = !plan->in_trial && !plan->awaits_roll_call && wants_trial(plan, steady);
    plan->awaits_roll_call = false;
    if (begins_trial) {
        int64_t quick_calls = MIN(TRIAL_NS / MAX(means[BJ_PERIOD_NS], 1), BJ_SAMPLES);
        plan->in_trial = true;
        plan->trial_end = call + MAX(TRIAL_ROUNDS * MAX(means[BJ_DEPTH], 1), quick_calls);
    } else if (plan->in_trial && sums[BJ_HAS_TRIED] == (uint64_t)members) {
        judge(plan, steady, (struct bj_timing){means[BJ_TRIAL_TOTAL_NS], means[BJ_TRIAL_EXPOSED_NS]},
              means[BJ_TRIAL_CALLS]);
    } else if (plan->in_trial && call > plan->trial_end + 4 * (plan->stride + BJ_SAMPLES)) {
        rest(plan, plan->short_rest_ns / SHORT_RESTS_PER_LOSS, steady); /* some member had nothing to compare */
    }
    bool may_try_soon = bj_plan_could_gain(plan, steady) && plan->rest_ns - plan->rested_ns < IDLE_SPAN_NS;
    plan->span_ns = plan->offloads || plan->in_trial || may_try_soon ? SPAN_NS : IDLE_SPAN_NS;
    plan->stride = bj_plan_stride_at(plan, means[BJ_PERIOD_NS]);
    return begins_trial;
}
