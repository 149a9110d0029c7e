/* The workload of one alltoall at a time. `samples` is as for bj_workload_measure. */
#ifndef BJ_BENCH_ALLTOALL_H
#define BJ_BENCH_ALLTOALL_H

void bj_alltoall_measure(int block_bytes, int samples);

/* Measures only the pure time, of the blocking call. */
void bj_alltoall_measure_blocking(int block_bytes, int samples);

/* Makes one call through Bluejay, and ends the run unless every byte is right. */
void bj_alltoall_check(int block_bytes);

#endif
