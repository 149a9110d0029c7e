/* Advances requests from inside Open MPI's progress engine, so that every wait and test call works unchanged. */
#ifndef BJ_PROGRESS_H
#define BJ_PROGRESS_H

#include <stdbool.h>

void bj_progress_start(void);

/* Whether any request or broadcast is unfinished. */
bool bj_progress_is_due(void);

/* Finishes what has ended by now, and leaves Open MPI's engine. */
void bj_progress_stop(void);

#endif
