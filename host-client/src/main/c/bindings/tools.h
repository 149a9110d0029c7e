/* Other tools that wrap MPI's calls, such as profilers: behind this library, or in front of it. */
#ifndef BJ_TOOLS_H
#define BJ_TOOLS_H

#include <stdbool.h>

/* Set while a Fortran call goes on to the host. If a tool calls us with it again, it has been decided already. */
extern _Thread_local bool bj_tools_passing_on;

/* Says on rank 0 if something in front hides the program's alltoalls. Takes the status of MPI_Init, and returns it. */
int bj_tools_after_init(int status);

#endif
