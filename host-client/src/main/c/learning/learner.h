/*
 * One rank's part in learning which way a series of calls should go. It times calls, and says when to vote and with
 * what. It reads no clock and sends nothing.
 *
 * A ballot is named by the call from which its result holds. A rank that has voted must know the result before it makes
 * that call, and one that has not knows that the ballot cannot be complete. So ranks never disagree, whenever they
 * vote.
 */
#ifndef BJ_LEARNER_H
#define BJ_LEARNER_H

#include "counters.h"
#include "learning/plan.h"

enum bj_way {
    BJ_BY_HOST,
    BJ_BY_SERVERS,
    BJ_IN_DOUBT, /* a ballot's result was lost, which others may have had */
};

struct bj_learner {
    struct bj_plan plan;
    bool in_doubt;

    uint64_t calls;          /* the number of the next one */
    uint64_t quiet_until;    /* calls before this one need no bj_learner_step, and are not timed */
    enum bj_way way;         /* of those */
    enum bj_decision reason; /* why those stay on the host */

    uint64_t due; /* the open ballot; 0 if there is none */
    int64_t voted_ns;
    int64_t counted_ns; /* the same, for the last complete one */

    uint64_t mark; /* a call, and its time, from which the period is measured */
    int64_t mark_ns;
    int64_t period_ns;
    int in_flight;
    int depth;

    uint64_t trial_samples;
    struct bj_samples samples[2]; /* by way */
};

/* What a series has from the making of its communicator. All members have the same, unless one is in doubt. */
struct bj_heritage {
    enum bj_way way;
    bool is_trial;
    enum bj_decision reason;
};

void bj_learner_start(struct bj_learner *learner, bool combines, struct bj_heritage heritage, int64_t now_ns);

struct bj_heritage bj_learner_heritage(const struct bj_learner *learner);

/* Takes the next call if it is a quiet one. */
static inline bool bj_learner_try_quietly(struct bj_learner *learner)
{
    bool quiet = learner->calls < learner->quiet_until;
    learner->calls += quiet;
    return quiet;
}

/* Before the next call: whether it needs the open ballot's result, and then one of the three that follow. */
static inline bool bj_learner_needs_result(const struct bj_learner *learner)
{
    return learner->due != 0 && learner->due == learner->calls;
}
void bj_learner_on_complete(struct bj_learner *learner, const uint64_t sums[BJ_NUMBERS], int members);
void bj_learner_on_incomplete(struct bj_learner *learner);
void bj_learner_on_lost(struct bj_learner *learner);

struct bj_vote {
    uint64_t ballot; /* 0 if it is no time to vote */
    bool could_gain; /* by this rank's own timings */
    uint64_t numbers[BJ_NUMBERS];
};

/* Takes the next call, which is to be timed, and sets `way` and `reason`. If the vote is cast, say so at once. */
struct bj_vote bj_learner_step(struct bj_learner *learner, int64_t now_ns);
void bj_learner_on_voted(struct bj_learner *learner, uint64_t ballot, int64_t now_ns);

/* Around each call that is timed. `sample` is NULL for one whose end was not seen. */
void bj_learner_on_posted(struct bj_learner *learner);
void bj_learner_on_ended(struct bj_learner *learner, bool offloaded, const struct bj_sample *sample);

#endif
