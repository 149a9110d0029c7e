/* Times what all ranks do together. */
#ifndef BJ_BENCH_STOPWATCH_H
#define BJ_BENCH_STOPWATCH_H

#include <stdint.h>

/* One rank's clocks at the start. */
struct bj_stopwatch {
    int64_t start_cpu_ns;
    int64_t start_ns;
};

/* The same on every rank. */
struct bj_timing {
    int64_t elapsed_ns; /* first start to last end; with no shared clock, the longest time of any rank */
    int64_t cpu_ns;     /* of all of a rank's threads; the mean over the ranks */
};

/* Says that all ranks are on one machine, so that their times can be compared. */
void bj_stopwatch_share_clock(void);

int64_t bj_now_ns(void);

/* Sorts the times. */
int64_t bj_median_ns(int64_t *times_ns, int count);

/* These three are collective. No rank leaves bj_stopwatch_stop, to take a core for other things, before all have ended.
 */
struct bj_stopwatch bj_stopwatch_start(void);
struct bj_timing bj_stopwatch_stop(struct bj_stopwatch stopwatch);
int64_t bj_mean_over_ranks(int64_t value);

#endif
