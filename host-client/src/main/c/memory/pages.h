/*
 * Has the kernel report pages that are unmapped, moved or discarded, and trips the watches on them. It uses userfaultfd
 * and a thread, and patches nothing, so the hooks of the host's MPI stay as they are.
 */
#ifndef BJ_PAGES_H
#define BJ_PAGES_H

#include "transport.h"

#include <stdbool.h>

/* Returns false, and why, if this system cannot report pages. Once only. */
bool bj_pages_start(struct bj_error *error);

/* Ends the thread soon, if there is one. No watch may be trusted afterwards. */
void bj_pages_stop(void);

/* Asks for reports on a range, for as long as it is mapped. Returns false if not every change to it would be reported.
 */
bool bj_pages_subscribe(uintptr_t address, size_t bytes);

/*
 * Returns true once every change that was made before this call has tripped its watches. Returns false soon if other
 * threads keep changing pages; then no watch may be trusted.
 */
bool bj_pages_catch_up(void);

#endif
