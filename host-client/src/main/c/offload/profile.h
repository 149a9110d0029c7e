/* Adds up what a rank's calls cost on the host, for `bluejay profile`. Any thread may count and add. */
#ifndef BJ_PROFILE_H
#define BJ_PROFILE_H

#include "offload/call.h"

/* The calls of one kind, communicator size, size class and call site. It lasts as long as the process. */
struct bj_profile_row;

/* At the end of MPI_Init. Makes the folder if it is missing. */
void bj_profile_start(const char *folder, int rank, int ranks);

/* In the program's call, whose arguments may be wrong. Never returns NULL. */
struct bj_profile_row *bj_profile_find(const struct bj_call *call, int members);

/* At each post, before it is timed. */
void bj_profile_count(struct bj_profile_row *row, const struct bj_call *call);

/* When the call has ended. Times are by bj_clock_ns. A wait for several calls is shared among them. */
void bj_profile_add(struct bj_profile_row *row, int64_t posted_ns, int64_t ended_ns, int64_t exposed_ns);

/* At the start of MPI_Finalize. Leaves the file `profile-RANK` in the folder. */
void bj_profile_write(void);

#endif
