/*
 * libbluejay.so itself knows no MPI. At the program's first MPI call it finds out which one the process has, and loads
 * that family's library from its own folder. What does not depend on MPI, they all share in libbluejay-core.so.
 */
#ifndef BJ_HANDOVER_H
#define BJ_HANDOVER_H

#include "bluejay.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where a call goes: to the family's entry point for it, or else on to the next tool or MPI. */
void *bj_handover_target(const char *symbol);

/* Returns NULL if the core cannot be loaded. */
void *bj_handover_core_symbol(const char *symbol);

/* Tells the core, if it is loaded, of pages that have gone. It takes no lock, so an allocator may call it. */
void bj_handover_on_release(uintptr_t address, size_t bytes);

/* Takes the status of MPI_Init, and returns it. Ends the process if the settings cannot be met. */
int bj_handover_after_init(int status);

/* Set if no family has taken over. Then the front must count the collectives. */
extern void (*bj_handover_count_call)(enum bluejay_collective collective);

#endif
