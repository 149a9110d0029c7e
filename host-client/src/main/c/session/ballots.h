/* This rank's votes whose results are still to come. All of this needs the library's lock. */
#ifndef BJ_BALLOTS_H
#define BJ_BALLOTS_H

#include "session/wire.h"

enum bj_ballot_state {
    BJ_BALLOT_UNUSED,
    BJ_BALLOT_OPEN,
    BJ_BALLOT_COMPLETE,
    BJ_BALLOT_INCOMPLETE,
    BJ_BALLOT_LOST, /* with the session; others may have had its result */
};

/* The caller's memory, which must stay while it is open. */
struct bj_ballot {
    uint64_t key; /* first, since it is what the tree compares */
    enum bj_ballot_state state;
    uint64_t sums[BJ_BALLOT_NUMBERS];
    void (*on_end)(struct bj_ballot *ballot); /* or NULL. It may free the ballot */
};

void bj_ballots_add(struct bj_ballot *ballot);

/* A result that comes later is ignored. */
void bj_ballots_remove(struct bj_ballot *ballot);

void bj_ballots_on_result(const struct bj_reply *result);
void bj_ballots_on_loss(void);

#endif
