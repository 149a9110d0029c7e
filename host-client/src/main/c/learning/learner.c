#include "learning/learner.h"

#include <stddef.h>
#include <sys/param.h>

/* Timing a call costs up to 1.5 us, so quick ones are timed only this often. */
#define TIMING_INTERVAL_NS 1000000
#define MOST_UNTIMED_CALLS 1022

#define PERIOD_WINDOW_NS 25000000

/* A vote is at most so many calls ahead of its result. They may turn out to be far slower than those before. */
#define MOST_LEAD 128

#define MOST_DEPTH 16
#define INHERITED_TRIAL_CALLS 8

void bj_learner_start(struct bj_learner *learner, bool combines, struct bj_heritage heritage, int64_t now_ns)
{
    *learner = (struct bj_learner){
        .plan = bj_plan_initial(combines),
        .in_doubt = heritage.way == BJ_IN_DOUBT,
        .reason = heritage.reason,
        .counted_ns = now_ns,
        .mark_ns = now_ns,
    };
    if (heritage.way == BJ_BY_SERVERS) {
        learner->plan.offloads = !heritage.is_trial;
        learner->plan.in_trial = heritage.is_trial;
        learner->plan.trial_end = heritage.is_trial ? INHERITED_TRIAL_CALLS : 0;
    }
    bj_samples_reset(&learner->samples[BJ_BY_HOST], 1);
    bj_samples_reset(&learner->samples[BJ_BY_SERVERS], 1);
}

struct bj_heritage bj_learner_heritage(const struct bj_learner *learner)
{
    return (struct bj_heritage){learner->way, !learner->plan.offloads, learner->reason};
}

void bj_learner_on_complete(struct bj_learner *learner, const uint64_t sums[BJ_NUMBERS], int members)
{
    learner->due = 0;
    learner->counted_ns = learner->voted_ns;
    if (bj_plan_revise(&learner->plan, learner->calls, sums, members)) {
        learner->trial_samples = 0;
        bj_samples_reset(&learner->samples[!learner->plan.offloads], MAX(learner->depth, 1));
    }
}

void bj_learner_on_incomplete(struct bj_learner *learner)
{
    learner->due = 0;
}

void bj_learner_on_lost(struct bj_learner *learner)
{
    learner->due = 0;
    learner->in_doubt = !learner->plan.awaits_roll_call;
}

static void measure_period(struct bj_learner *learner, uint64_t call, int64_t now_ns)
{
    uint64_t calls = call - learner->mark;
    int64_t elapsed_ns = now_ns - learner->mark_ns;
    if (calls > learner->mark || (elapsed_ns >= PERIOD_WINDOW_NS && calls >= (uint64_t)MAX(learner->depth, 1))) {
        learner->period_ns = elapsed_ns / (int64_t)calls;
        learner->mark = call;
        learner->mark_ns = now_ns;
    }
}

/* Ranks that differ in this still meet at the multiples of the longest. The plan's has them meet every time. */
static uint64_t stride_of(const struct bj_learner *learner)
{
    uint64_t own = bj_plan_stride_at(&learner->plan, learner->period_ns);
    uint64_t agreed = learner->plan.stride;
    uint64_t stride = own <= 4 * agreed && agreed <= 4 * own ? agreed : own;
    while (stride < 2 * (uint64_t)learner->depth - 1 && learner->depth > 1) {
        stride *= 2;
    }
    return stride;
}

static enum bj_decision find_reason(const struct bj_learner *learner, struct bj_timing host)
{
    if (!bj_plan_could_gain(&learner->plan, host)) {
        return host.exposed_ns > host.total_ns / 2 ? BJ_WAITS_AT_ONCE : BJ_NOTHING_TO_HIDE;
    }
    return learner->plan.lost_trials > 0 && !learner->plan.offloads ? BJ_SLOWER : BJ_LEARNING;
}

static struct bj_vote make_vote(const struct bj_learner *learner, uint64_t call, uint64_t ballot, int64_t now_ns)
{
    const struct bj_plan *plan = &learner->plan;
    const struct bj_samples *steady = &learner->samples[plan->offloads];
    const struct bj_samples *tried = &learner->samples[!plan->offloads];
    struct bj_timing trial = {0};
    if (plan->in_trial && call >= plan->trial_end) {
        trial = bj_samples_typical(tried, tried, steady);
    }
    struct bj_timing usual = bj_samples_typical(steady, trial.total_ns > 0 ? tried : steady, steady);
    return (struct bj_vote){.ballot = usual.total_ns > 0 ? ballot : 0,
                            .could_gain = bj_plan_could_gain(plan, usual),
                            .numbers = {
                                [BJ_STEADY_TOTAL_NS] = usual.total_ns,
                                [BJ_STEADY_EXPOSED_NS] = usual.exposed_ns,
                                [BJ_HAS_TRIED] = trial.total_ns > 0,
                                [BJ_TRIAL_TOTAL_NS] = trial.total_ns,
                                [BJ_TRIAL_EXPOSED_NS] = trial.exposed_ns,
                                [BJ_TRIAL_CALLS] = learner->trial_samples,
                                [BJ_PERIOD_NS] = learner->period_ns,
                                [BJ_ELAPSED_NS] = now_ns - learner->counted_ns,
                                [BJ_DEPTH] = learner->depth,
                            }};
}

/* An odd distance meets every call of a pattern of two, four or eight. */
static uint64_t next_timed_call(const struct bj_learner *learner, uint64_t call)
{
    if (call < learner->plan.trial_end || call < BJ_SAMPLES) {
        return call + 1;
    }
    return call + (MIN(TIMING_INTERVAL_NS / MAX(learner->period_ns, 1), MOST_UNTIMED_CALLS) | 1);
}

struct bj_vote bj_learner_step(struct bj_learner *learner, int64_t now_ns)
{
    uint64_t call = learner->calls++;
    measure_period(learner, call, now_ns);
    uint64_t stride = stride_of(learner);
    uint64_t lead = MIN(stride, MOST_LEAD);
    uint64_t past_vote = (call + lead) % stride;
    learner->quiet_until = MIN(next_timed_call(learner, call), call + stride - past_vote);
    if (learner->due != 0) {
        learner->quiet_until = MIN(learner->quiet_until, learner->due);
    }
    learner->way = learner->in_doubt                        ? BJ_IN_DOUBT
                   : bj_plan_offloads(&learner->plan, call) ? BJ_BY_SERVERS
                                                            : BJ_BY_HOST;

    const struct bj_samples *host = &learner->samples[BJ_BY_HOST];
    bool is_early = call > 1 && call <= BJ_SAMPLES && (call & (call - 1)) == 0;
    if (host->added > 0 && (past_vote == 0 || is_early)) {
        learner->reason = find_reason(learner, bj_samples_typical(host, host, host));
    }
    bool votes = past_vote == 0 && learner->due == 0 && !learner->in_doubt;
    return votes ? make_vote(learner, call, call + lead, now_ns) : (struct bj_vote){0};
}

void bj_learner_on_voted(struct bj_learner *learner, uint64_t ballot, int64_t now_ns)
{
    learner->due = ballot;
    learner->voted_ns = now_ns;
    learner->quiet_until = MIN(learner->quiet_until, ballot);
}

void bj_learner_on_posted(struct bj_learner *learner)
{
    learner->in_flight++;
    learner->depth = MIN(MAX(learner->depth, learner->in_flight), MOST_DEPTH);
}

void bj_learner_on_ended(struct bj_learner *learner, bool offloaded, const struct bj_sample *sample)
{
    learner->in_flight--;
    if (sample != NULL) {
        bj_samples_add(&learner->samples[offloaded], *sample);
        learner->trial_samples += offloaded != learner->plan.offloads;
    }
}
