#include "session/ballots.h"

#include "base.h"

#include <search.h>
#include <string.h>

static void *open_ballots;

void bj_ballots_add(struct bj_ballot *ballot)
{
    ballot->state = BJ_BALLOT_OPEN;
    bj_tree_add(&open_ballots, ballot);
}

void bj_ballots_remove(struct bj_ballot *ballot)
{
    bj_tree_remove(&open_ballots, ballot->key);
    ballot->state = BJ_BALLOT_UNUSED;
}

static void end(struct bj_ballot *ballot, enum bj_ballot_state state)
{
    ballot->state = state;
    if (ballot->on_end != NULL) {
        ballot->on_end(ballot);
    }
}

void bj_ballots_on_result(const struct bj_reply *result)
{
    struct bj_ballot *ballot = bj_tree_find(&open_ballots, result->ballot);
    if (ballot != NULL) {
        bj_ballots_remove(ballot);
        memcpy(ballot->sums, result->sums, sizeof ballot->sums);
        end(ballot, result->complete ? BJ_BALLOT_COMPLETE : BJ_BALLOT_INCOMPLETE);
    }
}

static void lose(void *ballot)
{
    end(ballot, BJ_BALLOT_LOST);
}

void bj_ballots_on_loss(void)
{
    tdestroy(open_ballots, lose);
    open_ballots = NULL;
}
