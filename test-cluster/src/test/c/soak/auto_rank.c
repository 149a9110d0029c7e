/*
 * A rank of `scripts/soak --auto`, whose calls must all succeed whatever happens to the servers. It runs rounds until
 * the file PIPE.enough exists. With no BLUEJAY_THRESHOLD it overlaps large calls, so that the library learns to
 * offload.
 *
 *     auto-rank PIPE SEED
 */
#include "chance.h"
#include "flight.h"
#include "voice.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    COMMS = 4, /* the first is the world */
    LEAST_CALLS = 3,
    MOST_CALLS = 10,
    MOST_REPEATS = 5,
    MOST_REPEATS_TO_LEARN = 40, /* a persistent request is learned about by itself */
    LARGEST_BLOCK_BYTES = 256 * KIB,
    MOST_STRAGGLE_US = 3000,
    WORK_US = 10000,
};

/* Under MPICH a rank that sits in a blocking collective cannot help others to redo a call. */
#ifdef MPICH_NAME
static const bool may_block = false;
#else
static const bool may_block = true;
#endif

static MPI_Comm comms[COMMS];
static struct flight flights[MOST_CALLS];
static bool learns;

static void prepare(struct flight *flight, bool is_first)
{
    MPI_Comm comm = comms[is_first ? 0 : roll_shared(COMMS)];
    bool has_empty_blocks = roll_shared(3) == 0;
    enum call call = roll_shared(is_first ? ALLTOALLS : CALLS);
    struct exchange exchange =
        random_call(comm, call, has_empty_blocks, LARGEST_BLOCK_BYTES >> (learns ? 0 : roll_shared(12)));
    exchange.takes_either_way = true;
    if (call_blocks(exchange.call) && (roll_shared(8) != 0 || is_first || !may_block)) {
        exchange.call -= ALLTOALL - IALLTOALL;
    }
    /* Open MPI 4.1 itself gets these wrong in place: the first delivers wrong bytes, and the second can hang. */
    if (exchange.call == IALLTOALLW || (exchange.call == IALLTOALLV && has_empty_blocks)) {
        exchange.in_place = false;
    }
    flight_prepare(flight, exchange, !is_first);
}

static void straggle(void)
{
    if (roll_own(8) == 0) {
        usleep((useconds_t)roll_own(MOST_STRAGGLE_US));
    }
}

static uint64_t count_all(enum bluejay_counter counter)
{
    uint64_t count = 0;
    for (int collective = 0; collective < COLLECTIVES; collective++) {
        count += bluejay_collective_counter(collective, counter);
    }
    return count;
}

static void report_ways(int depth)
{
    static uint64_t offloaded_before, direct_before;
    uint64_t offloaded = count_all(BLUEJAY_COUNTER_OFFLOADED) - offloaded_before;
    uint64_t direct = count_all(BLUEJAY_COUNTER_DIRECT) - direct_before;
    offloaded_before += offloaded;
    direct_before += direct;
    int taken = 0;
    for (int i = 0; i < depth; i++) {
        taken += !flights[i].exchange.stays_on_host;
    }
    voice_say("ways %d %d %d", (int)(offloaded - direct), (int)direct, taken - (int)offloaded);
}

static void make_calls(int depth, int round)
{
    flights_fill(flights, depth);
    voice_say("posting");
    for (int i = 0; i < depth; i++) {
        straggle();
        flight_post(&flights[i]);
    }
    if (learns) {
        usleep(WORK_US);
    }
    straggle();
    flights_await(flights, depth);
    flights_finish(flights, depth, depth, round);
    report_ways(depth);
}

static void run_round(int round)
{
    int depth = LEAST_CALLS + roll_shared(MOST_CALLS - LEAST_CALLS + 1);
    for (int i = 0; i < depth; i++) {
        prepare(&flights[i], i == 0);
    }
    for (int repeats = random_repeats(learns ? MOST_REPEATS_TO_LEARN : MOST_REPEATS); repeats > 0; repeats--) {
        make_calls(depth, round);
    }
    flights_free(flights, depth);
}

/* Some ranks are in here while others still need them for a call that was lost. */
static bool has_any_had_enough(const char *file)
{
    int enough = access(file, F_OK) == 0;
    if (may_block) {
        MPI_Allreduce(MPI_IN_PLACE, &enough, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    } else {
        MPI_Request request;
        MPI_Iallreduce(MPI_IN_PLACE, &enough, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return enough;
}

static void run_rounds(const char *enough_file)
{
    for (int round = 0;; round++) {
        run_round(round);
        bool churns = roll_shared(learns ? 64 : 8) == 0;
        /* A vote precedes each churn, so no rank has a call open while others block in it. */
        if ((roll_shared(2) == 0 || churns) && has_any_had_enough(enough_file)) {
            return;
        }
        if (churns) {
            MPI_Comm *comm = &comms[1 + roll_shared(COMMS - 1)];
            MPI_Comm_free(comm);
            *comm = random_comm();
        }
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3 && bluejay_last_call_offloaded != NULL);
    const char *threshold = getenv("BLUEJAY_THRESHOLD");
    learns = threshold == NULL || *threshold == '\0';
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    voice_open(argv[1]);
    chance_seed((uint64_t)strtoll(argv[2], NULL, 10));
    comms[0] = MPI_COMM_WORLD;
    for (int i = 1; i < COMMS; i++) {
        comms[i] = random_comm();
    }
    char enough_file[PATH_MAX];
    snprintf(enough_file, sizeof enough_file, "%s.enough", argv[1]);
    run_rounds(enough_file);
    for (int i = 1; i < COMMS; i++) {
        MPI_Comm_free(&comms[i]);
    }
    voice_say("finished");
    MPI_Finalize();
    return EXIT_SUCCESS;
}
