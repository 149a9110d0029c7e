#include "chance.h"

enum {
    UNIT = 12, /* elements; every block holds a multiple, and every type a divisor */
    COPY_STEP_BYTES = 64 << 10,
};

static uint64_t shared_dice;
static uint64_t own_dice;

static int roll(uint64_t *dice, int sides)
{
    *dice = *dice * 6364136223846793005U + 1442695040888963407U;
    return (int)((*dice >> 33) % (uint64_t)sides);
}

void chance_seed(uint64_t seed)
{
    shared_dice = seed;
    own_dice = seed ^ 0x9E3779B97F4A7C15U * (uint64_t)(1 + world_rank());
}

int roll_shared(int sides)
{
    return roll(&shared_dice, sides);
}

int roll_own(int sides)
{
    return roll(&own_dice, sides);
}

void shuffle(int *values, int count)
{
    for (int i = 0; i < count; i++) {
        int other = roll_own(i + 1);
        values[i] = i;
        values[i] = values[other];
        values[other] = i;
    }
}

static const struct layout *random_element(void)
{
    const MPI_Datatype types[] = {MPI_UINT8_T, MPI_INT16_T, MPI_FLOAT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX};
    int choice = roll_shared(LENGTH(types));
    return layout_basic(types[choice], (size_t)1 << choice);
}

static const struct layout *random_scatter(int count, const struct layout *element)
{
    int indices[UNIT] = {0};
    MPI_Aint offsets[UNIT];
    shuffle(indices, count + roll_own(3));
    int shift = roll_own(5) - 2;
    for (int i = 0; i < count; i++) {
        indices[i] += shift;
        offsets[i] = indices[i] * element->extent;
    }
    return roll_own(2) ? layout_indexed(count, indices, element) : layout_struct(count, offsets, element);
}

/* Returns a type that holds so many elements. */
static const struct layout *random_group(int count, const struct layout *element, size_t alignment)
{
    int length = count % 2 == 0 ? 1 + roll_own(2) : 1;
    switch (roll_own(4)) {
    case 0:
        return layout_contiguous(count, element);
    case 1:
        return layout_vector(count / length, length, length + roll_own(3), element);
    case 2:
        return random_scatter(count, element);
    default: {
        const struct layout *row = layout_contiguous(count, element);
        return layout_resized(row, row->extent + (ptrdiff_t)alignment * roll_own(3));
    }
    }
}

static const struct layout *random_layout(const struct layout *element)
{
    switch (roll_own(7)) {
    case 0: {
        int row = roll_own(2);
        return layout_subarray((int[]){3, 5}, (int[]){2, 3}, (int[]){row, roll_own(3)}, element);
    }
    case 1:
        return random_group(1 + roll_own(4), element, element->bytes);
    case 2:
        return random_group(3, random_group(1 << roll_own(3), element, element->bytes), element->bytes);
    default:
        return element;
    }
}

static void randomize(struct buffer *buffer, enum call call, const int *units, const struct layout *element)
{
    const struct layout *layout = random_layout(element);
    for (int peer = 0; peer < buffer->peers; peer++) {
        if (call == IALLTOALLW || call == ALLTOALLW) {
            layout = random_layout(element);
        }
        int count = (int)((size_t)units[peer] * UNIT * element->bytes / layout->bytes);
        buffer->block[peer] = (struct block){.count = count, .layout = layout};
    }
    if (!call_is_even(call)) {
        shuffle(buffer->order, buffer->peers);
        buffer->gap = roll_own(2) * roll_own(9);
        buffer->origin = roll_own(4) == 0 ? roll_own(buffer->peers) : buffer->order[0];
    }
}

/* Open MPI 4.1 copies a rank's own block in steps, and loses the rest of a last element that straddles one's end. */
static bool trips_open_mpi(const struct block *own)
{
    size_t bytes = (size_t)own->count * own->layout->bytes;
    return own->count > 0 && (bytes - 1) / COPY_STEP_BYTES > (bytes - own->layout->bytes) / COPY_STEP_BYTES;
}

struct exchange random_exchange(MPI_Comm comm, enum call call, unit_count *draw_units)
{
    const struct layout *element = random_element();
    struct exchange exchange = exchange_even(comm, call, 0, element);
    exchange.in_place |= roll_shared(4) == 0;
    exchange.root = roll_shared(MAX_PEERS) % exchange.peers;
    int units[MAX_PEERS][MAX_PEERS] = {0};
    size_t unit_bytes = UNIT * element->bytes;
    int even_units = draw_units(unit_bytes);
    /* Every rank must roll as often, whatever the size of its own communicator. */
    int ranks = world_size();
    REQUIRE(exchange.peers <= ranks && ranks <= MAX_PEERS);
    for (int from = 0; from < ranks; from++) {
        for (int to = 0; to <= from; to++) {
            units[from][to] = call_is_even(exchange.call) ? even_units : draw_units(unit_bytes);
            units[to][from] =
                call_is_even(exchange.call) || exchange.in_place ? units[from][to] : draw_units(unit_bytes);
        }
    }
    int incoming_units[MAX_PEERS];
    for (int from = 0; from < MAX_PEERS; from++) {
        incoming_units[from] = units[from][call < ALLTOALLS ? exchange.rank : 0];
    }
    do {
        randomize(&exchange.send, exchange.call, units[exchange.rank], element);
    } while (trips_open_mpi(&exchange.send.block[exchange.send.peers > exchange.rank ? exchange.rank : 0]));
    randomize(&exchange.receive, exchange.call, incoming_units, element);
    return exchange;
}
