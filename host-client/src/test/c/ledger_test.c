/*
 * Members with real ledgers, among servers and a network that do whatever their contracts allow, in a seeded order.
 * Each order is run with a loss at every one of its steps.
 */
#include "check.h"
#include "recovery/ledger.h"

enum {
    MEMBERS = 3,
    CALLS = 5,
    GROUP = 7,
    SEEDS = 400,
    STEPS_WITH_LOSSES = 150,
    MOST_STEPS = 20000,
    MOST_NOTES = 2 * MEMBERS * MEMBERS,
};

enum state {
    UNMADE,
    POSTED,
    UNDECIDED,
    REDOING,
    SUCCEEDED,
    REDONE,
    ON_HOST,
    STATES
};

static struct member {
    struct bj_ledgers ledgers; /* first, so that a pointer to it is one to the whole */
    struct bj_ledger *ledger;
    bool has_closed;
    bool has_retired;
    bool has_lanes;
    bool in_doubt;
    int calls;
    struct bj_entry entries[CALLS];
    enum state states[CALLS];
} members[MEMBERS];

static struct call {
    bool rejected;
    bool written; /* every member's data */
} calls[CALLS];

static struct note {
    int from;
    int to;
    size_t bytes;
    uint64_t words[4 + CALLS];
} notes[MOST_NOTES];
static int note_count;

static unsigned seed;
static int ended_as[STATES];

static int below(int bound)
{
    return rand_r(&seed) % bound;
}

static int count_in(int call, enum state state)
{
    int count = 0;
    for (int i = 0; i < MEMBERS; i++) {
        count += members[i].states[call] == state;
    }
    return count;
}

static bool all_have_lanes(void)
{
    int count = 0;
    for (int i = 0; i < MEMBERS; i++) {
        count += members[i].has_lanes;
    }
    return count == MEMBERS;
}

static void send(struct bj_ledgers *sender, int rank, const void *statement, size_t bytes)
{
    CHECK(note_count < MOST_NOTES && bytes <= sizeof notes->words);
    notes[note_count] = (struct note){.from = (int)((struct member *)sender - members), .to = rank, .bytes = bytes};
    memcpy(notes[note_count++].words, statement, bytes);
}

static void close_lanes(struct bj_ledgers *member)
{
    ((struct member *)member)->has_lanes = false;
}

static void retire(struct bj_ledgers *member, uint64_t id, int count)
{
    CHECK(id == GROUP && count == MEMBERS);
    ((struct member *)member)->has_retired = ((struct member *)member)->has_lanes;
}

static void forget_if_all_have_retired(struct member *member)
{
    int count = 0;
    for (int i = 0; i < MEMBERS; i++) {
        count += members[i].has_retired;
    }
    if (count == MEMBERS && member->has_lanes) {
        bj_ledgers_forget(&member->ledgers, GROUP);
    }
}

static void deliver_a_note(void)
{
    if (note_count > 0) {
        struct note *place = &notes[below(note_count)];
        struct note note = *place;
        *place = notes[--note_count];
        bj_ledgers_on_statement(&members[note.to].ledgers, note.from, note.words, note.bytes);
    }
}

static void take_fate(struct member *member, int call, enum bj_fate fate)
{
    static const enum state states[] = {[BJ_FATE_OFFLOAD] = POSTED,
                                        [BJ_FATE_SUCCEED] = SUCCEEDED,
                                        [BJ_FATE_REDO] = REDOING,
                                        [BJ_FATE_HOST] = ON_HOST,
                                        [BJ_FATE_UNKNOWN] = UNDECIDED};
    member->states[call] = states[fate];
    CHECK(fate != BJ_FATE_SUCCEED || calls[call].written);
    CHECK(fate != BJ_FATE_REDO || calls[call].rejected || !member->has_lanes);
}

static void make_a_call(struct member *member)
{
    static const uint32_t ranks[MEMBERS] = {0, 1, 2};
    int call = member->calls;
    if (member->ledger == NULL) {
        member->ledger = bj_ledgers_open(&member->ledgers, GROUP, (int)(member - members), MEMBERS, ranks);
    }
    if (call < CALLS) {
        enum bj_fate fate =
            bj_ledger_admit(member->ledger, &member->entries[call], call, member->has_lanes && !member->in_doubt);
        if (fate != BJ_FATE_UNKNOWN) {
            take_fate(member, member->calls++, fate);
        }
    } else if (!member->has_closed) {
        member->has_closed = true;
        bj_ledger_close(member->ledger);
    }
}

/* An outcome may still arrive after a loss, or be overtaken by it. */
static void serve(struct member *member, int call)
{
    bool all_posted = count_in(call, POSTED) + count_in(call, REDOING) + count_in(call, REDONE) == MEMBERS;
    calls[call].written |= all_posted && !calls[call].rejected && all_have_lanes();
    bool has_verdict = calls[call].written || (calls[call].rejected && all_posted);
    if (member->states[call] != POSTED || (!has_verdict && all_have_lanes())) {
        return;
    }
    enum bj_outcome outcome = calls[call].written ? BJ_OUTCOME_SUCCESS : BJ_OUTCOME_REJECTED;
    if (!has_verdict || (!all_have_lanes() && below(2))) {
        outcome = BJ_OUTCOME_LOST;
    }
    take_fate(member, call, bj_entry_on_outcome(&member->entries[call], outcome));
}

static void take_a_decision(struct member *member)
{
    struct bj_entry *entry = bj_ledgers_take_decided(&member->ledgers);
    if (entry != NULL) {
        CHECK(member->states[entry->call] == UNDECIDED);
        take_fate(member, (int)entry->call, entry->fate);
        if (entry->fate == BJ_FATE_SUCCEED) {
            bj_entry_release(entry);
        }
    }
}

static void redo(struct member *member, int call)
{
    if (member->states[call] == REDOING && count_in(call, REDOING) + count_in(call, REDONE) == MEMBERS) {
        member->states[call] = REDONE;
        bj_entry_release(&member->entries[call]);
    }
}

static bool all_have_ended_alike(void)
{
    for (int call = 0; call < CALLS; call++) {
        enum state state = members[0].states[call];
        if (state < SUCCEEDED || count_in(call, state) < MEMBERS) {
            return false;
        }
    }
    return note_count == 0;
}

static void take_a_step(void)
{
    struct member *member = &members[below(MEMBERS)];
    int call = below(CALLS);
    int deed = below(8);
    if (deed < 2) {
        make_a_call(member);
    } else if (deed < 5) {
        serve(member, call);
        redo(member, below(CALLS));
    } else if (deed == 5) {
        deliver_a_note();
    } else if (deed == 6) {
        take_a_decision(member);
    } else {
        forget_if_all_have_retired(member);
    }
}

static void run(unsigned first, int loss_step)
{
    seed = first;
    for (struct member *member = members; member < members + MEMBERS; member++) {
        *member = (struct member){{.send = send, .close_lanes = close_lanes, .retire = retire}, .has_lanes = true};
        TAILQ_INIT(&member->ledgers.decided);
    }
    for (int call = 0; call < CALLS; call++) {
        calls[call] = (struct call){.rejected = below(5) == 0};
    }
    for (int step = 0; !all_have_ended_alike(); step++) {
        if (step == loss_step) {
            struct member *victim = &members[below(MEMBERS)];
            *(below(4) == 0 ? &victim->in_doubt : &victim->has_lanes) ^= true;
        }
        if (step == MOST_STEPS) {
            fprintf(stderr, "seed %u hangs after a loss at step %d\n", first, loss_step);
            abort();
        }
        take_a_step();
    }
    for (int call = 0; call < CALLS; call++) {
        CHECK(loss_step >= 0 || members[0].states[call] == (calls[call].rejected ? REDONE : SUCCEEDED));
        ended_as[members[0].states[call]]++;
    }
}

/* The ledgers that a run leaves are what a process keeps until it ends. */
const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__asan_default_options(void)  /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
{
    return "detect_leaks=0";
}

int main(void)
{
    for (unsigned first = 0; first < SEEDS; first++) {
        for (int loss_step = -1; loss_step < STEPS_WITH_LOSSES; loss_step++) {
            run(first, loss_step);
        }
    }
    CHECK(ended_as[SUCCEEDED] > 0 && ended_as[REDONE] > 0 && ended_as[ON_HOST] > 0);
    return 0;
}
