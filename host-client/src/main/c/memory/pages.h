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

/*
 * Asks for reports on a range, for as long as it is mapped. Returns false if not every change to it would be reported.
 * It may trip older watches on the same mappings.
 */
bool bj_pages_subscribe(uintptr_t address, size_t bytes);

/* Between these two, changes to the mappings that hold a subscribed range go unnoticed for good. */
void bj_pages_pause(uintptr_t address, size_t bytes);
void bj_pages_resume(uintptr_t address, size_t bytes);

/* Returns once every reported change whose own call has returned has tripped its watches. It asks the kernel nothing.
 */
void bj_pages_settle(void);

/*
 * Returns true if the range is still subscribed, and every change so far has tripped its watches. Returns false soon
 * if other threads keep changing pages. For a range within one mapping it costs one system call.
 */
bool bj_pages_confirm(uintptr_t address, size_t bytes);

#endif
