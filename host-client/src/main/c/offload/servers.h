/* This rank's hold on the servers, which in `auto` may still be starting while the program runs. */
#ifndef BJ_SERVERS_H
#define BJ_SERVERS_H

#include "settings.h"

/* These three run inside MPI_Init. The first two return the number of this rank's server, or -1 and the cause. */

/* Waits for the servers, if they are announced by a file. */
int bj_servers_connect(const struct bj_settings *settings, int rank, int ranks, struct bj_error *error);

/* Contacts nothing, and leaves connecting to bj_servers_try_connect. */
int bj_servers_expect(const struct bj_settings *settings, int rank, int ranks, struct bj_error *error);

/* Undoes either, since some other rank has failed. */
void bj_servers_give_up(void);

/* The rest needs the library's lock. */

enum bj_servers_state {
    BJ_SERVERS_AWAITED,
    BJ_SERVERS_CONNECTED,
    BJ_SERVERS_ABSENT,
    BJ_SERVERS_LOST,
};

enum bj_servers_state bj_servers_state(void);

/* Does nothing unless they are awaited and have been announced. There is only one attempt. */
void bj_servers_try_connect(void);

/* No server is used from now on, and none touches this rank's memory. */
void bj_servers_abandon(const char *cause);

/* Frees all that connecting has made. */
void bj_servers_close(void);

#endif
