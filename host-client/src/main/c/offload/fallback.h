/* In `auto`, has the host's MPI finish what the servers cannot. These functions take the library's lock themselves. */
#ifndef BJ_FALLBACK_H
#define BJ_FALLBACK_H

#include "offload/group.h"
#include "offload/request.h"

/* Both are collective. The stop answers other ranks until all have come to it. */
void bj_fallback_start(void);
void bj_fallback_stop(void);

/*
 * Before a call that members may offload. Returns false if it goes to the host's MPI after all. That is after a loss,
 * and the first time it waits for the group's other members to answer.
 */
bool bj_fallback_admit(struct bj_request *request, struct bj_group *group, uint64_t call, bool in_doubt);

/* After a loss, answers the group's members before they ask, where MPI may give us no later chance. */
void bj_fallback_answer_early(struct bj_group *group);

/* The rest belongs to the thread that polls. */

/* For a request that the session has ended. Returns false if it has succeeded. Otherwise a later poll returns it. */
bool bj_fallback_keeps(struct bj_request *request);

/* Whether polls have work to do. If not, they must still be made now and then, to answer other ranks. */
bool bj_fallback_is_busy(void);

/* Returns a request that has ended, with a fault only if the host's MPI has failed too; or NULL. */
struct bj_request *bj_fallback_poll(void);

#endif
