/*
 * A C rank of the soak. JavaRank.java is its twin, and says what a round is.
 *
 *     rank PIPE SEED MILLISECONDS churn|steady
 */
#include "chance.h"
#include "errors.h"
#include "voice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum {
    COMMS = 4, /* the first is the world */
    MOST_DEPTH = 32,
    ROUND_BYTES = 16 * MIB,
    MOST_STRAGGLE_US = 30000,
    MOST_REST_US = 1000000,
    FOOTPRINT_INTERVAL_US = 250000,
};

struct flight {
    struct exchange exchange;
    void *allocation; /* of the library's, or NULL */
    int code;
    long latency_us;
};

static MPI_Comm comms[COMMS];
static struct flight flights[MOST_DEPTH];
static int largest_block_bytes;
static long calls; /* since the last report, as are the bytes */
static size_t bytes;

static long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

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
    calls++;
    bytes += (size_t)peers * sizeof(int);
    return enough;
}

static MPI_Comm random_comm(void)
{
    MPI_Comm comm;
    if (roll_shared(4) == 0) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    } else {
        int color = roll_own(1 + roll_shared(3));
        MPI_Comm_split(MPI_COMM_WORLD, color, roll_own(100), &comm);
    }
    return comm;
}

static int random_units(size_t unit_bytes)
{
    return roll_shared(2 + largest_block_bytes / (int)unit_bytes);
}

static void prepare(struct flight *flight, int depth)
{
    static uint64_t salt;
    largest_block_bytes = ROUND_BYTES / depth / world_size() >> roll_shared(20);
    *flight = (struct flight){.exchange = random_exchange(comms[roll_shared(COMMS)], random_units)};
    if (roll_own(4) == 0) {
        struct buffer *receive = &flight->exchange.receive;
        buffer_arrange(receive);
        buffer_release(receive);
        receive->memory = flight->allocation = bluejay_alloc(receive->bytes);
        REQUIRE(flight->allocation != NULL);
    }
    exchange_fill(&flight->exchange, ++salt);
}

static void post(struct flight *flight)
{
    flight->latency_us = -now_us();
    flight->code = exchange_try_post(&flight->exchange);
    if (call_blocks(flight->exchange.call)) {
        flight->latency_us += now_us();
    }
}

static void await(struct flight *flight)
{
    if (call_blocks(flight->exchange.call)) {
        return;
    }
    bool polls = roll_own(4) == 0;
    MPI_Request *request = &flight->exchange.request;
    while (flight->code == MPI_SUCCESS && *request != MPI_REQUEST_NULL) {
        int done;
        flight->code = polls ? MPI_Test(request, &done, MPI_STATUS_IGNORE) : MPI_Wait(request, MPI_STATUS_IGNORE);
    }
    flight->latency_us += now_us();
}

static void finish(struct flight *flight)
{
    struct exchange *exchange = &flight->exchange;
    if (flight->code == MPI_SUCCESS) {
        exchange_finish(exchange);
        calls++;
        for (int peer = 0; peer < exchange->peers; peer++) {
            bytes += (size_t)exchange->receive.block[peer].count * exchange->receive.block[peer].layout->bytes;
        }
    } else {
        voice_say("failed %s", error_text(flight->code).text);
        exchange_finish_failed(exchange);
    }
    bluejay_free(flight->allocation);
}

static void report(int round, int timed_calls)
{
    if (check_has_failed()) {
        voice_say("wrong a check failed in round %d", round);
        exit(EXIT_FAILURE);
    }
    char latencies[MOST_DEPTH * 24] = "";
    for (int i = 0, used = 0; i < timed_calls; i++) {
        used += sprintf(latencies + used, " %ld", flights[i].latency_us);
    }
    voice_say("round %ld %zu%s", calls, bytes, latencies);
    calls = 0;
    bytes = 0;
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
        prepare(&flights[i], depth);
    }
    bool last = vote(MPI_COMM_WORLD, round, enough);
    straggle(ragged);
    for (int i = 0; i < depth; i++) {
        post(&flights[i]);
    }
    straggle(ragged);
    int order[MOST_DEPTH];
    shuffle(order, depth);
    for (int i = 0; i < depth; i++) {
        await(&flights[order[i]]);
    }
    for (int i = 0; i < depth; i++) {
        finish(&flights[i]);
    }
    layouts_free();
    report(round, ragged ? 0 : depth);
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
