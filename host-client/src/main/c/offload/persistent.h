/*
 * Persistent collectives. The program holds the host MPI's own request, so each start can go either way. One that is
 * offloaded leaves that request inactive, and makes a generalized one, which *stands in* for it in every wait and test.
 */
#ifndef BJ_PERSISTENT_H
#define BJ_PERSISTENT_H

#include "offload/call.h"
#include "offload/handles.h"

#include <stdatomic.h>

struct bj_persistent;

/* How many there are, and how many of those have a stand-in. */
extern atomic_int bj_persistent_requests;
extern atomic_int bj_persistent_stand_ins;

/* For when a call that names a request may pass this library by. Then all are the host's, and each counts once. */
void bj_persistent_forbid(void);

/* After the host's MPI has made `handle` from these arguments. Collective. */
void bj_persistent_add(const struct bj_call *call, MPI_Request handle);

/* Returns NULL for any other request. */
struct bj_persistent *bj_persistent_find(MPI_Request handle);

/* Offloads a start, or else has `start_on_host` make it. */
int bj_persistent_start(struct bj_persistent *persistent, int (*start_on_host)(const void *context),
                        const void *context);

/* Before the host's MPI frees the request. It waits for a start that is unfinished. */
void bj_persistent_free(struct bj_persistent *persistent);

/* Returns the handle itself if it has none. */
MPI_Request bj_persistent_stand_in_for(MPI_Request handle);

/* Around a wait or test: puts stand-ins in their requests' places, and returns what the second takes to undo that. */
struct bj_persistent *bj_persistent_put_stand_ins(struct bj_handles handles);
void bj_persistent_put_back(struct bj_handles handles, struct bj_persistent *replaced);

#endif
