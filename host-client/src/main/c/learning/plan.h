/*
 * Which way a series of like calls goes: on the host, or by the servers. A plan changes only by the result of a
 * complete ballot, which every member gets alike, so all members hold the same one. Pure arithmetic.
 */
#ifndef BJ_PLAN_H
#define BJ_PLAN_H

#include "learning/samples.h"

#include <stdbool.h>

/* What a member votes with. A ballot adds them up. */
enum bj_number {
    BJ_STEADY_TOTAL_NS,
    BJ_STEADY_EXPOSED_NS,
    BJ_HAS_TRIED, /* 1 if it has the timings of a whole trial, and then these three too: */
    BJ_TRIAL_TOTAL_NS,
    BJ_TRIAL_EXPOSED_NS,
    BJ_TRIAL_CALLS,
    BJ_PERIOD_NS,  /* from one call to the next */
    BJ_ELAPSED_NS, /* since its vote in the last complete ballot */
    BJ_DEPTH,      /* the most calls that it has had in flight */
    BJ_NUMBERS
};

struct bj_plan {
    bool combines; /* the servers would send fewer messages, and so may be faster outright */
    bool offloads; /* the steady way */

    /*
     * The first complete ballot is to change nothing, so that losing it leaves no doubt. A doubt needs an answer from
     * every member, and one that has never voted may not be listening.
     */
    bool awaits_roll_call;

    bool in_trial;      /* the other way is being tried, or has been and awaits its verdict */
    uint64_t trial_end; /* calls before this one take the other way */

    int lost_trials; /* in a row */
    int64_t rested_ns;
    int64_t rest_ns;        /* before the next trial */
    int64_t short_rest_ns;  /* the same, if the program changes its habit */
    struct bj_timing habit; /* of the steady way, at the last verdict */

    int64_t span_ns; /* how far apart ballots should be */
    uint64_t stride; /* that many calls, as a power of two; 0 before the first complete ballot */
};

struct bj_plan bj_plan_initial(bool combines);

static inline bool bj_plan_offloads(const struct bj_plan *plan, uint64_t call)
{
    return plan->offloads != (call < plan->trial_end);
}

/* Whether offload could make a call sooner that takes this long on the host. */
bool bj_plan_could_gain(const struct bj_plan *plan, struct bj_timing timing);

/* The least power of two of calls that last for a span. */
uint64_t bj_plan_stride_at(const struct bj_plan *plan, int64_t period_ns);

/* Changes the plan from `call` on. Returns whether a trial begins there. */
bool bj_plan_revise(struct bj_plan *plan, uint64_t call, const uint64_t sums[BJ_NUMBERS], int members);

#endif
