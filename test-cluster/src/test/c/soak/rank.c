/*
 * A C rank of the soak. JavaRank.java is its twin, and says what a round is.
 *
 *     rank PIPE SEED MILLISECONDS churn|steady
 */
#include "chance.h"
#include "errors.h"
#include "flight.h"
#include "voice.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    COMMS = 4, /* the first is the world */
    MOST_REPEATS = 4,
    ROUND_BYTES = 16 * MIB,
    MOST_STRAGGLE_US = 30000,
    MOST_REST_US = 1000000,
    FOOTPRINT_INTERVAL_US = 250000,
};

static MPI_Comm comms[COMMS];
static struct flight flights[MOST_DEPTH];

/* Returns whether any rank has had enough. Once a peer is lost, MPI_Finalize could wait for it for ever. */
static bool vote(MPI_Comm comm, int round, bool enough)
{
    int peers;
    PMPI_Comm_size(comm, &peers);
    int votes[MAX_PEERS];
    for (int peer = 0; peer < peers; peer++) {
        votes[peer] = 2 * round + enough;
    }
    int code = MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, votes, 1, MPI_INT, comm);
    if (code != MPI_SUCCESS) {
        voice_say("stopped %s", error_text(code).text);
        exit(EXIT_SUCCESS);
    }
    CHECK(bluejay_last_call_offloaded(), "a vote was not offloaded");
    for (int peer = 0; peer < peers; peer++) {
        CHECK(votes[peer] / 2 == round, "the vote of rank %d in round %d is wrong", peer, round);
        enough |= votes[peer] % 2;
    }
    flights_count_call((size_t)peers * sizeof(int));
    return enough;
}

static void straggle(bool ragged)
{
    if (ragged && roll_own(2) == 0) {
        usleep((useconds_t)roll_own(MOST_STRAGGLE_US));
    }
}

/* Returns whether it was the last. */
static bool run_round(int round, bool enough)
{
    int depth = 1 + roll_shared(1 << roll_shared(6));
    bool ragged = roll_shared(16) == 0;
    for (int i = 0; i < depth; i++) {
        int largest_block_bytes = ROUND_BYTES / depth / world_size() >> roll_shared(20);
        MPI_Comm comm = comms[roll_shared(COMMS)];
        flight_prepare(&flights[i], random_call(comm, roll_shared(CALLS), true, largest_block_bytes), true);
    }
    bool last = false;
    for (int repeats = random_repeats(MOST_REPEATS); repeats > 0 && !last; repeats--) {
        flights_fill(flights, depth);
        last = vote(MPI_COMM_WORLD, round, enough);
        straggle(ragged);
        for (int i = 0; i < depth; i++) {
            flight_post(&flights[i]);
        }
        straggle(ragged);
        flights_await(flights, depth);
        flights_finish(flights, depth, ragged ? 0 : depth, round);
    }
    flights_free(flights, depth);
    return last;
}

static void run_rounds(long duration_us, bool churns)
{
    run_round(0, false);
    long start_us = now_us();
    long rested_us = start_us;
    long measured_us = 0;
    for (int round = 1; !run_round(round, now_us() - start_us >= duration_us); round++) {
        if (now_us() - measured_us >= FOOTPRINT_INTERVAL_US) {
            voice_say_footprint();
            measured_us = now_us();
        }
        if (churns && roll_shared(4) == 0) {
            MPI_Comm *comm = &comms[1 + roll_shared(COMMS - 1)];
            MPI_Comm_free(comm);
            *comm = random_comm();
        }
        if (roll_shared(32) == 0) {
            long worked_us = now_us() - rested_us;
            usleep((useconds_t)MIN(worked_us, MOST_REST_US));
            rested_us = now_us();
        }
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 5 && bluejay_last_call_offloaded != NULL);
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    voice_open(argv[1]);
    chance_seed((uint64_t)strtoll(argv[2], NULL, 10));
    comms[0] = MPI_COMM_WORLD;
    for (int i = 1; i < COMMS; i++) {
        comms[i] = random_comm();
        vote(comms[i], 0, false); /* since a communicator's first use needs the host's MPI */
    }
    run_rounds(strtol(argv[3], NULL, 10) * 1000, strcmp(argv[4], "churn") == 0);
    for (int i = 1; i < COMMS; i++) {
        MPI_Comm_free(&comms[i]);
    }
    voice_say("finished");
    MPI_Finalize();
    return EXIT_SUCCESS;
}
