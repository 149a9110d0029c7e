/*
 * Chooses the way of each in a series: the like calls on a communicator, or the communicators that are made of one. It
 * gives a learner the clock and the servers' ballots. These functions take the library's lock themselves.
 */
#ifndef BJ_CHOOSER_H
#define BJ_CHOOSER_H

#include "learning/learner.h"
#include "session/ballots.h"

struct bj_chooser {
    struct bj_learner learner;
    struct bj_ballot ballot;
    uint64_t series;
    int members;
    int users;
};

/* A short-lived communicator cannot learn for itself. So its timings also go to those that chose for its ancestors. */
#define BJ_TUTORS 3

struct bj_tutors {
    struct bj_chooser *of[BJ_TUTORS]; /* the nearest first; NULL after the last */
};

/* `series` is the same on all members, and unique in the run. The caller is its first user. */
struct bj_chooser *bj_chooser_create(uint64_t series, int members, bool combines, struct bj_heritage heritage);

/* Takes the next of the series, and leaves its way in the learner. May wait for the servers, but for no rank. */
void bj_chooser_step(struct bj_chooser *chooser);

/* These need the lock, and ignore NULL. */
void bj_chooser_retain(struct bj_chooser *chooser);
void bj_chooser_release(struct bj_chooser *chooser);

void bj_tutors_retain(const struct bj_tutors *tutors);
void bj_tutors_release(const struct bj_tutors *tutors);

#endif
