/*
 * Each rank holds SLABS slabs of the matrix's rows. A slab is one square tile high and has one tile for each rank. The
 * rank updates a slab in place, transposes its tiles into a send buffer and posts it. So each rank ends with its
 * columns as rows, stored tile by tile.
 */
#include "tasks.h"

#include "stopwatch.h"
#include "work.h"
#include "workload.h"
#include "world.h"

#include <math.h>
#include <stdlib.h>

#define SLABS 8

/* A slab on one rank, and on all together, since emulated nodes share the machine's memory. */
#define MAX_SLAB_BYTES (4 << 20)
#define MAX_TOTAL_SLAB_BYTES (32 << 20)

/* The rows of a tile that are worked on at once: one cache line of each transposed row. */
#define STRIP_ROWS 8

/* x -> factor * x + addend, modulo 2^64. */
struct affine {
    uint64_t factor;
    uint64_t addend;
};

/* The factor is odd, so a sweep loses nothing. */
static const struct affine sweep = {UINT64_C(0xd1342543de82ef95), UINT64_C(0x2545f4914f6cdd1d)};

struct transpose {
    struct bj_workload workload;
    size_t side;    /* of a tile, in words */
    size_t columns; /* of the matrix */
    uint64_t *rows; /* this rank's */
    uint64_t runs;
    struct bj_buffers slabs[SLABS];
};

/* An odd number of strips, since rows that lie a power of two apart compete for the same cache sets. */
static size_t choose_side(void)
{
    double ranks = bj_world.ranks;
    double tile_words = fmin(MAX_SLAB_BYTES, MAX_TOTAL_SLAB_BYTES / ranks) / ranks / sizeof(uint64_t);
    size_t strips = (size_t)fmax(1, sqrt(tile_words) / STRIP_ROWS);
    return ((strips - 1) | 1) * STRIP_ROWS;
}

static uint64_t initial_value(const struct transpose *transpose, int owner, size_t row, size_t column)
{
    size_t global_row = (size_t)owner * SLABS * transpose->side + row;
    return (transpose->runs << 40) + global_row * transpose->columns + column;
}

static void fill_matrix(struct transpose *transpose)
{
    transpose->runs++;
    for (size_t row = 0; row < SLABS * transpose->side; row++) {
        uint64_t first = initial_value(transpose, bj_world.rank, row, 0);
        for (size_t column = 0, columns = transpose->columns; column < columns; column++) {
            transpose->rows[row * columns + column] = first + column;
        }
    }
}

static void sweep_strip(uint64_t *strip, size_t side, size_t columns)
{
    for (size_t row = 0; row < STRIP_ROWS; row++) {
        for (size_t column = 0; column < side; column++) {
            strip[row * columns + column] = sweep.factor * strip[row * columns + column] + sweep.addend;
        }
    }
}

static void transpose_strip(const uint64_t *strip, size_t side, size_t columns, uint64_t *target)
{
    for (size_t column = 0; column < side; column++) {
        for (size_t row = 0; row < STRIP_ROWS; row++) {
            target[column * side + row] = strip[row * columns + column];
        }
    }
}

static void prepare_slab(struct transpose *transpose, int slab, int64_t sweeps)
{
    size_t side = transpose->side;
    bj_work_yield();
    for (int peer = 0; peer < bj_world.ranks; peer++) {
        uint64_t *block = (uint64_t *)transpose->slabs[slab].send + peer * side * side;
        for (size_t row = 0; row < side; row += STRIP_ROWS) {
            uint64_t *strip = transpose->rows + (slab * side + row) * transpose->columns + peer * side;
            for (int64_t done = 0; done < sweeps; done++) {
                sweep_strip(strip, side, transpose->columns);
                bj_work_yield_if_due();
            }
            transpose_strip(strip, side, transpose->columns, block + row);
            bj_work_yield_if_due();
        }
    }
}

static struct affine compose_sweeps(int64_t sweeps)
{
    struct affine all = {1, 0};
    for (int64_t done = 0; done < sweeps; done++) {
        all = (struct affine){sweep.factor * all.factor, sweep.factor * all.addend + sweep.addend};
    }
    return all;
}

static bool tile_is_right(const struct transpose *transpose, int slab, int source, struct affine all)
{
    size_t side = transpose->side;
    const uint64_t *tile = (const uint64_t *)transpose->slabs[slab].receive + source * side * side;
    uint64_t differences = 0;
    for (size_t column = 0; column < side; column++) {
        for (size_t row = 0; row < side; row++) {
            uint64_t initial = initial_value(transpose, source, slab * side + row, bj_world.rank * side + column);
            differences |= tile[column * side + row] ^ (all.factor * initial + all.addend);
        }
    }
    return differences == 0;
}

static void check_result(const struct transpose *transpose, const char *variant)
{
    struct affine all = compose_sweeps(transpose->workload.fixed_work);
    for (int slab = 0; slab < SLABS; slab++) {
        for (int source = 0; source < bj_world.ranks; source++) {
            if (!tile_is_right(transpose, slab, source, all)) {
                bj_world_fail("%s gave a wrong transpose in slab %d from rank %d", variant, slab, source);
            }
        }
    }
}

static int64_t time_pipeline(struct transpose *transpose, const struct bj_variant *caller)
{
    fill_matrix(transpose);
    struct bj_stopwatch stopwatch = bj_stopwatch_start();
    for (int slab = 0; slab < SLABS; slab++) {
        prepare_slab(transpose, slab, transpose->workload.fixed_work);
        if (slab > 0) {
            caller->wait();
        }
        caller->post(&transpose->slabs[slab]);
    }
    caller->wait();
    int64_t elapsed_ns = bj_stopwatch_stop(stopwatch).elapsed_ns;
    check_result(transpose, caller->name);
    return elapsed_ns;
}

static int64_t time_pure(struct bj_workload *workload, int variant)
{
    struct bj_buffers *slabs = ((struct transpose *)workload)->slabs;
    const struct bj_variant *caller = &workload->comparison.variants[variant];
    for (int slab = 0; slab < SLABS; slab++) {
        bj_buffers_fill(&slabs[slab]);
    }
    struct bj_stopwatch stopwatch = bj_stopwatch_start();
    for (int slab = 0; slab < SLABS; slab++) {
        bj_variant_exchange(caller, &slabs[slab]);
    }
    int64_t elapsed_ns = bj_stopwatch_stop(stopwatch).elapsed_ns;
    for (int slab = 0; slab < SLABS; slab++) {
        bj_buffers_check(&slabs[slab], caller->name);
    }
    return elapsed_ns;
}

static int64_t time_work(struct bj_workload *workload, int64_t sweeps)
{
    struct bj_stopwatch stopwatch = bj_stopwatch_start();
    for (int slab = 0; slab < SLABS; slab++) {
        prepare_slab((struct transpose *)workload, slab, sweeps);
    }
    return bj_stopwatch_stop(stopwatch).elapsed_ns;
}

static void take_sample(struct bj_workload *workload, int variant)
{
    bj_workload_report(workload, variant, "PURE", time_pure(workload, variant));
    struct bj_calls before = bj_world_calls();
    int64_t overall_ns = time_pipeline((struct transpose *)workload, &workload->comparison.variants[variant]);
    bj_workload_report(workload, variant, "OVERALL", overall_ns);
    bj_workload_report_calls(workload, variant, before);
    if (variant == 0) {
        bj_workload_report(workload, variant, "WORK", time_work(workload, workload->fixed_work));
    }
}

void bj_transpose_measure(int samples)
{
    size_t side = choose_side();
    struct transpose transpose = {
        .workload = {.name = "TRANSPOSE",
                     .comparison = bj_comparison_of(BLUEJAY_ALLTOALL, BJ_NONBLOCKING),
                     .buffers = &transpose.slabs[0],
                     .time_pure = time_pure,
                     .time_work = time_work,
                     .take_sample = take_sample},
        .side = side,
        .columns = side * bj_world.ranks,
    };
    transpose.rows = bj_world_allocate(SLABS * side * transpose.columns * sizeof(uint64_t));
    fill_matrix(&transpose);
    for (int slab = 0; slab < SLABS; slab++) {
        transpose.slabs[slab] = bj_buffers_allocate(BLUEJAY_ALLTOALL, (int)(side * side * sizeof(uint64_t)));
    }
    bj_workload_measure(&transpose.workload, samples);
    for (int slab = 0; slab < SLABS; slab++) {
        bj_buffers_free(&transpose.slabs[slab]);
    }
    free(transpose.rows);
}
