/* Feeds the watches from Open MPI's memory release hook. */
#ifndef BJ_RELEASE_HOOK_H
#define BJ_RELEASE_HOOK_H

#include <stdbool.h>

/* Returns true only if the hook was seen to fire. Call it before any other thread can use a watch. */
bool bj_release_hook_install(void);

void bj_release_hook_remove(void);

#endif
