#ifndef BJ_BENCH_WARM_UP_H
#define BJ_BENCH_WARM_UP_H

/* Makes small offloaded calls until the servers' JVMs have compiled their path, and reports how many. Collective. */
void bj_warm_up(void);

#endif
