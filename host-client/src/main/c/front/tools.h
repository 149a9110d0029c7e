/* Other tools that wrap MPI's calls, such as profilers, where they stand in front of this library. */
#ifndef BJ_TOOLS_H
#define BJ_TOOLS_H

#include <stdbool.h>

/* Returns false if MPI_Init has been seen before. Says on rank 0 if something hides the program's collectives. */
bool bj_tools_note_first_init(void);

/* Whether a call that starts, ends or frees a request may pass us by: a tool hides ours, or the program uses PMPI. */
bool bj_tools_hide_requests(void);

/* Then this one only passes calls on. */
bool bj_tools_follow_another_libbluejay(void);

/* Reads BLUEJAY_MODE, for when the core has not. */
bool bj_tools_mode_is(const char *mode);

#endif
