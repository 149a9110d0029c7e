#include "offload/chooser.h"

#include "base.h"
#include "hostmpi/hostmpi.h"
#include "offload/servers.h"
#include "session/session.h"

#include <sched.h>
#include <stdlib.h>

/* Loading libfabric takes up to 0.4 s. A rank that has nothing to gain itself does so only this late, for the sake of
 * others.
 */
#define LATEST_CONNECT_NS (60 * BJ_NS_PER_SECOND)

_Static_assert(BJ_NUMBERS <= BJ_BALLOT_NUMBERS, "a vote holds all numbers");

struct bj_chooser *bj_chooser_create(uint64_t series, int members, bool combines, struct bj_heritage heritage)
{
    struct bj_chooser *chooser = bj_allocate(1, sizeof *chooser);
    bj_learner_start(&chooser->learner, combines, heritage, bj_clock_ns());
    chooser->series = series;
    chooser->members = members;
    chooser->users = 1;
    return chooser;
}

/* Needs the lock, and lets go of it meanwhile. It keeps MPI going, so that another rank's word of a loss ends it too.
 */
static void await_result(struct bj_ballot *ballot)
{
    bj_session_catch_up();
    if (ballot->state == BJ_BALLOT_OPEN) {
        bj_wire_close_ballot(bj_session_send, ballot->key);
    }
    for (int64_t since_ns = bj_clock_ns(); ballot->state == BJ_BALLOT_OPEN && bj_session_keeps_waiting(since_ns);) {
        bj_unlock();
        bj_hostmpi_progress();
        sched_yield();
        bj_lock();
        bj_session_catch_up();
    }
}

static void take_result(struct bj_chooser *chooser)
{
    await_result(&chooser->ballot);
    if (chooser->ballot.state == BJ_BALLOT_COMPLETE) {
        bj_learner_on_complete(&chooser->learner, chooser->ballot.sums, chooser->members);
    } else if (chooser->ballot.state == BJ_BALLOT_INCOMPLETE) {
        bj_learner_on_incomplete(&chooser->learner);
    } else {
        bj_learner_on_lost(&chooser->learner);
    }
}

static void try_vote(struct bj_chooser *chooser, const struct bj_vote *vote, int64_t now_ns)
{
    if (vote->could_gain || vote->numbers[BJ_ELAPSED_NS] > LATEST_CONNECT_NS) {
        bj_servers_try_connect();
    }
    bj_session_catch_up();
    if (bj_servers_state() == BJ_SERVERS_CONNECTED) {
        chooser->ballot.key = bj_hash(chooser->series, vote->ballot);
        bj_learner_on_voted(&chooser->learner, vote->ballot, now_ns);
        bj_session_vote(&chooser->ballot, chooser->members, vote->numbers, BJ_NUMBERS);
    }
}

void bj_chooser_step(struct bj_chooser *chooser)
{
    struct bj_learner *learner = &chooser->learner;
    bj_lock();
    if (bj_learner_needs_result(learner)) {
        take_result(chooser);
    }
    int64_t now_ns = bj_clock_ns();
    struct bj_vote vote = bj_learner_step(learner, now_ns);
    if (vote.ballot != 0) {
        try_vote(chooser, &vote, now_ns);
    }
    enum bj_servers_state servers = bj_servers_state();
    if (servers == BJ_SERVERS_LOST) {
        bj_counters_set_lost(bj_session_loss());
        learner->reason = BJ_AFTER_LOSS;
    } else if (servers == BJ_SERVERS_ABSENT && learner->reason == BJ_LEARNING) {
        learner->reason = BJ_NO_SERVERS;
    }
    bj_unlock();
}

void bj_chooser_retain(struct bj_chooser *chooser)
{
    if (chooser != NULL) {
        chooser->users++;
    }
}

void bj_chooser_release(struct bj_chooser *chooser)
{
    if (chooser == NULL || --chooser->users > 0) {
        return;
    }
    if (chooser->ballot.state == BJ_BALLOT_OPEN) {
        bj_ballots_remove(&chooser->ballot);
        bj_wire_close_ballot(bj_session_send, chooser->ballot.key);
    }
    free(chooser);
}

void bj_tutors_retain(const struct bj_tutors *tutors)
{
    for (int i = 0; i < BJ_TUTORS; i++) {
        bj_chooser_retain(tutors->of[i]);
    }
}

void bj_tutors_release(const struct bj_tutors *tutors)
{
    for (int i = 0; i < BJ_TUTORS; i++) {
        bj_chooser_release(tutors->of[i]);
    }
}
