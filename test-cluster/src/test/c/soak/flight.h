/* One random call of a soak's rank, from its buffers' filling to their check. */
#ifndef FLIGHT_H
#define FLIGHT_H

#include "exchange.h"

enum {
    MOST_DEPTH = 32, /* calls in a round */
};

struct flight {
    struct exchange exchange;
    void *allocation; /* of the library's, or NULL */
    int code;
    long latency_us;
};

long now_us(void);

/* Collective on the world. */
MPI_Comm random_comm(void);

/* All ranks of the world must call it, each with a communicator that it is in. */
struct exchange random_call(MPI_Comm comm, enum call call, bool has_empty_blocks, int largest_block_bytes);

/* How often a round's calls are made. */
int random_repeats(int most);

/* Makes some persistent, so it is collective. */
void flight_prepare(struct flight *flight, struct exchange exchange, bool may_persist);

/* Gives them new data. */
void flights_fill(struct flight *flights, int count);

void flight_post(struct flight *flight);

/* Waits for them in an order of this rank's own. */
void flights_await(struct flight *flights, int count);

/* Checks them, and reports a round with the latencies of the first `timed`. Exits if a check has failed. */
void flights_finish(struct flight *flights, int count, int timed, int round);

void flights_free(struct flight *flights, int count);

/* Adds a verified call to the next report. */
void flights_count_call(size_t received_bytes);

#endif
