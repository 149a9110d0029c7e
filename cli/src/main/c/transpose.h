/* The application case: a distributed transpose, in which the work on each slab overlaps the previous one's exchange.
 */
#ifndef BJ_BENCH_TRANSPOSE_H
#define BJ_BENCH_TRANSPOSE_H

/* `samples` is as for bj_workload_measure. */
void bj_transpose_measure(int samples);

#endif
