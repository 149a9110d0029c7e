#include "flight.h"

#include "chance.h"
#include "errors.h"
#include "voice.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int least_units;
static int block_limit_bytes;
static long calls; /* since the last report, as are the bytes */
static size_t bytes;

long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

MPI_Comm random_comm(void)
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
    return least_units + roll_shared(2 + block_limit_bytes / (int)unit_bytes);
}

struct exchange random_call(MPI_Comm comm, enum call call, bool has_empty_blocks, int largest_block_bytes)
{
    least_units = !has_empty_blocks;
    block_limit_bytes = largest_block_bytes;
    return random_exchange(comm, call, random_units);
}

int random_repeats(int most)
{
    return roll_shared(4) == 0 ? 1 + roll_shared(most) : 1;
}

void flight_prepare(struct flight *flight, struct exchange exchange, bool may_persist)
{
    *flight = (struct flight){.exchange = exchange};
    if (roll_own(4) == 0) {
        struct buffer *receive = &flight->exchange.receive;
        buffer_arrange(receive);
        buffer_release(receive);
        receive->memory = flight->allocation = bluejay_alloc(receive->bytes);
        REQUIRE(flight->allocation != NULL);
    }
    if (roll_shared(3) == 0 && may_persist && !call_blocks(exchange.call)) {
        exchange_init(&flight->exchange);
    }
}

void flights_fill(struct flight *flights, int count)
{
    static uint64_t salt;
    for (int i = 0; i < count; i++) {
        exchange_fill(&flights[i].exchange, ++salt);
    }
}

void flight_post(struct flight *flight)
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
    for (int done = false; flight->code == MPI_SUCCESS && !done; done |= !polls) {
        flight->code = polls ? MPI_Test(request, &done, MPI_STATUS_IGNORE) : MPI_Wait(request, MPI_STATUS_IGNORE);
    }
    flight->latency_us += now_us();
}

void flights_await(struct flight *flights, int count)
{
    int order[MOST_DEPTH];
    shuffle(order, count);
    for (int i = 0; i < count; i++) {
        await(&flights[order[i]]);
    }
}

void flights_count_call(size_t received_bytes)
{
    calls++;
    bytes += received_bytes;
}

static void finish(struct flight *flight)
{
    struct exchange *exchange = &flight->exchange;
    if (flight->code == MPI_SUCCESS) {
        exchange_finish(exchange);
        calls++;
        for (int peer = 0; peer < exchange->receive.peers; peer++) {
            bytes += (size_t)exchange->receive.block[peer].count * exchange->receive.block[peer].layout->bytes;
        }
    } else {
        voice_say("failed %s", error_text(flight->code).text);
        exchange_finish_failed(exchange);
    }
}

void flights_finish(struct flight *flights, int count, int timed, int round)
{
    for (int i = 0; i < count; i++) {
        finish(&flights[i]);
    }
    if (check_has_failed()) {
        voice_say("wrong a check failed in round %d", round);
        exit(EXIT_FAILURE);
    }
    char latencies[MOST_DEPTH * 24] = "";
    for (int i = 0, used = 0; i < timed; i++) {
        used += sprintf(latencies + used, " %ld", flights[i].latency_us);
    }
    voice_say("round %ld %zu%s", calls, bytes, latencies);
    calls = 0;
    bytes = 0;
}

void flights_free(struct flight *flights, int count)
{
    for (int i = 0; i < count; i++) {
        exchange_free(&flights[i].exchange);
        bluejay_free(flights[i].allocation);
    }
    layouts_free();
}
