/* Learners on fake clocks, with a ballot box that keeps the servers' rules. */
#include "check.h"
#include "learning/learner.h"

#define US INT64_C(1000)
#define MS INT64_C(1000000)
#define SECOND (1000 * MS)

enum {
    RANKS = 4,
    MOST_CALLS = 1 << 19,
    SEEDS = 300,
};

/* What a call takes each way. */
struct habit {
    struct bj_timing by[2];
};

enum answer {
    NONE,
    COMPLETE,
    INCOMPLETE,
};

static struct rank {
    struct bj_learner learner;
    int64_t now_ns;
    int64_t pace_percent; /* of its clock */
    uint64_t numbers[BJ_NUMBERS];
    uint64_t sums[BJ_NUMBERS];
    enum answer answer;
    bool connected;
    bool in_box; /* its vote is */
    char ways[MOST_CALLS];
} ranks[RANKS];

static unsigned seed;
static int noise_percent;
static int answers_until_loss;

static int below(int bound)
{
    return rand_r(&seed) % bound;
}

static void start(bool combines)
{
    for (struct rank *rank = ranks; rank < ranks + RANKS; rank++) {
        rank->now_ns = below(1000) * SECOND;
        rank->pace_percent = 100;
        rank->connected = true;
        rank->in_box = false;
        bj_learner_start(&rank->learner, combines, (struct bj_heritage){.reason = BJ_LEARNING}, rank->now_ns);
    }
    noise_percent = 3;
    answers_until_loss = -1;
}

static bool has_voted(const struct rank *rank, uint64_t ballot)
{
    return rank->in_box && rank->learner.due == ballot;
}

static void announce(uint64_t ballot, enum answer answer, const uint64_t sums[BJ_NUMBERS])
{
    for (struct rank *rank = ranks; rank < ranks + RANKS; rank++) {
        if (has_voted(rank, ballot) && answers_until_loss != 0) {
            answers_until_loss--;
            rank->in_box = false;
            rank->answer = answer;
            memcpy(rank->sums, sums, sizeof rank->sums);
        }
    }
}

static void cast(struct rank *voter, const struct bj_vote *vote)
{
    bj_learner_on_voted(&voter->learner, vote->ballot, voter->now_ns);
    memcpy(voter->numbers, vote->numbers, sizeof voter->numbers);
    voter->in_box = true;
    voter->answer = NONE;
    uint64_t sums[BJ_NUMBERS] = {0};
    for (struct rank *rank = ranks; rank < ranks + RANKS; rank++) {
        if (!has_voted(rank, vote->ballot)) {
            return;
        }
        for (int i = 0; i < BJ_NUMBERS; i++) {
            sums[i] += rank->numbers[i];
        }
    }
    announce(vote->ballot, COMPLETE, sums);
}

static void take_result(struct rank *rank)
{
    if (rank->answer == NONE) {
        announce(rank->learner.due, INCOMPLETE, (uint64_t[BJ_NUMBERS]){0});
    }
    if (rank->answer == COMPLETE) {
        bj_learner_on_complete(&rank->learner, rank->sums, RANKS);
    } else if (rank->answer == INCOMPLETE) {
        bj_learner_on_incomplete(&rank->learner);
    } else {
        bj_learner_on_lost(&rank->learner);
    }
}

static void make_call(struct rank *rank, const struct habit *habit)
{
    struct bj_learner *learner = &rank->learner;
    CHECK(learner->calls < MOST_CALLS);
    bool is_timed = !bj_learner_try_quietly(learner);
    if (is_timed) {
        if (bj_learner_needs_result(learner)) {
            take_result(rank);
        }
        struct bj_vote vote = bj_learner_step(learner, rank->now_ns);
        if (vote.ballot != 0 && rank->connected) {
            cast(rank, &vote);
        }
    }
    rank->ways[learner->calls - 1] = (char)learner->way;
    bool offloaded = learner->way == BJ_BY_SERVERS;
    int64_t percent = rank->pace_percent + below(noise_percent);
    struct bj_timing taken = {habit->by[offloaded].total_ns * percent / 100,
                              habit->by[offloaded].exposed_ns * percent / 100};
    rank->now_ns += taken.total_ns;
    if (is_timed) {
        bj_learner_on_posted(learner);
        bj_learner_on_ended(learner, offloaded, &(struct bj_sample){taken, 1});
    }
}

/* Runs all ranks in step, and returns the loop's speed as a share of the host's. */
static double run(struct habit habit, int least_calls, int64_t least_ns)
{
    int64_t calls = 0;
    int64_t taken_ns = 0;
    for (; calls < least_calls || taken_ns < least_ns; calls++) {
        for (struct rank *rank = ranks; rank < ranks + RANKS; rank++) {
            make_call(rank, &habit);
            CHECK(rank->learner.way == ranks[0].learner.way);
        }
        taken_ns += habit.by[ranks[0].learner.way].total_ns;
    }
    return (double)(calls * habit.by[BJ_BY_HOST].total_ns) / (double)taken_ns;
}

static struct habit waiting_at_once(int64_t call_ns)
{
    return (struct habit){{{call_ns, call_ns}, {2 * call_ns, 2 * call_ns}}};
}

/* With as much work as the host's call takes. */
static struct habit overlapping(int64_t call_ns, int64_t offloaded_ns)
{
    int64_t exposed_ns = offloaded_ns > call_ns ? offloaded_ns - call_ns : 0;
    return (struct habit){{{2 * call_ns, call_ns}, {call_ns + exposed_ns, exposed_ns}}};
}

static void never_tries_a_program_that_waits_at_once(int64_t call_ns)
{
    start(false);
    CHECK(run(waiting_at_once(call_ns), 100, 5 * SECOND) == 1);
    CHECK(ranks[0].learner.reason == BJ_WAITS_AT_ONCE);
}

static void never_tries_where_the_host_hides_all(int64_t call_ns)
{
    start(false);
    CHECK(run((struct habit){{{call_ns, call_ns / 100}, {2 * call_ns, call_ns}}}, 100, 5 * SECOND) == 1);
    CHECK(ranks[0].learner.reason == BJ_NOTHING_TO_HIDE);
}

static void keeps_most_of_a_gain(int64_t call_ns)
{
    start(false);
    run(overlapping(call_ns, call_ns), 40, 5 * SECOND);
    CHECK(run(overlapping(call_ns, call_ns), 200, 5 * SECOND) >= 1.9);
}

static void a_loser_costs_little(int64_t call_ns)
{
    for (int slowness = 3; slowness <= 6; slowness++) {
        struct habit habit = overlapping(call_ns, slowness * call_ns);
        start(false);
        CHECK(run(habit, 200, 5 * SECOND) >= 0.9);
        start(false);
        run(habit, 40, 0);
        CHECK(run(habit, 200, 5 * SECOND) >= 0.95);
        CHECK(ranks[0].learner.reason == BJ_SLOWER);
    }
}

static void follows_a_change_of_habit(int64_t call_ns)
{
    start(false);
    for (int change = 0; change < 4; change++) {
        bool overlaps = change % 2 == 0;
        struct habit habit = overlaps ? overlapping(call_ns, call_ns) : waiting_at_once(call_ns);
        run(habit, 80, 3 * SECOND);
        CHECK(run(habit, 200, 2 * SECOND) >= (overlaps ? 1.8 : 1));
    }
}

static void few_long_calls_gain_soon(void)
{
    start(false);
    CHECK(run(overlapping(10 * SECOND, 10 * SECOND), 12, 0) >= 1.5);
}

static void small_blocks_that_combine_well_are_offloaded_without_overlap(void)
{
    struct habit habit = {{{900 * US, 900 * US}, {300 * US, 300 * US}}};
    start(true);
    run(habit, 0, SECOND);
    CHECK(run(habit, 0, 5 * SECOND) >= 2.7);
}

static void nothing_is_offloaded_until_all_have_connected(void)
{
    start(false);
    ranks[2].connected = false;
    CHECK(run(overlapping(MS, MS), 0, 2 * SECOND) == 1);
    ranks[2].connected = true;
    CHECK(run(overlapping(MS, MS), 0, 2 * SECOND) >= 1.7);
}

static void losing_a_roll_call_leaves_no_doubt(void)
{
    for (int answers = 0; answers < RANKS; answers++) {
        start(false);
        for (struct rank *rank = ranks; rank < ranks + RANKS; rank++) {
            rank->learner.plan.awaits_roll_call = true;
        }
        answers_until_loss = answers;
        for (int call = 0; call < 100 * RANKS; call++) {
            struct rank *rank = &ranks[call % RANKS];
            struct habit habit = overlapping(SECOND, SECOND);
            make_call(rank, &habit);
            rank->connected = rank->learner.calls < 2;
            CHECK(rank->learner.way == BJ_BY_HOST);
        }
    }
}

struct coverage {
    int offloaded;
    int split; /* calls that one rank offloads, and another is in doubt about */
};

static void check_agreement(uint64_t calls, struct coverage *coverage)
{
    for (uint64_t call = 0; call < calls; call++) {
        int takers[BJ_IN_DOUBT + 1] = {0};
        for (struct rank *rank = ranks; rank < ranks + RANKS; rank++) {
            takers[(int)rank->ways[call]]++;
        }
        CHECK(takers[BJ_BY_HOST] == 0 || takers[BJ_BY_SERVERS] == 0);
        coverage->offloaded += takers[BJ_BY_SERVERS] == RANKS;
        coverage->split += takers[BJ_BY_SERVERS] > 0 && takers[BJ_IN_DOUBT] > 0;
    }
}

/* Clocks run at up to 30 times each other's pace, ranks run far ahead, and a server is lost between two answers. */
static void ranks_never_disagree(void)
{
    struct coverage coverage = {0};
    for (unsigned first = 0; first < SEEDS; first++) {
        seed = first;
        start(below(2));
        noise_percent = 1 + below(200);
        answers_until_loss = below(2) ? below(60) : -1;
        for (struct rank *rank = ranks; rank < ranks + RANKS; rank++) {
            rank->pace_percent = below(2) ? 100 : 10 + below(290);
            rank->connected = below(8) > 0;
        }
        for (int phase = 0; phase < 12; phase++) {
            int64_t call_ns = 100 * US << below(10);
            struct habit habit = below(4) ? overlapping(call_ns, call_ns << below(3)) : waiting_at_once(call_ns);
            int lead = below(4) ? 1 + below(3) : 1000;
            for (int done = 0; done < 300; done += lead) {
                for (int turn = 0, order = below(RANKS); turn < RANKS * lead; turn++) {
                    make_call(&ranks[(order + turn / lead) % RANKS], &habit);
                }
            }
            ranks[below(RANKS)].connected = true;
        }
        check_agreement(ranks[0].learner.calls, &coverage);
    }
    CHECK(coverage.offloaded > 0 && coverage.split > 0);
}

int main(void)
{
    for (int64_t call_ns = 100 * US; call_ns <= SECOND; call_ns *= 10) {
        never_tries_a_program_that_waits_at_once(call_ns);
        never_tries_where_the_host_hides_all(call_ns);
        keeps_most_of_a_gain(call_ns);
        a_loser_costs_little(call_ns);
        follows_a_change_of_habit(call_ns);
    }
    few_long_calls_gain_soon();
    small_blocks_that_combine_well_are_offloaded_without_overlap();
    nothing_is_offloaded_until_all_have_connected();
    losing_a_roll_call_leaves_no_doubt();
    ranks_never_disagree();
    return 0;
}
