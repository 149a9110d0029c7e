/* Whether to offload a call, and its life from post to completion. */
#ifndef BJ_OFFLOAD_H
#define BJ_OFFLOAD_H

#include "counters.h"
#include "offload/call.h"
#include "settings.h"

/*
 * Counts the call and, if it is one for the servers, makes it and sets `status` to what it returns. Otherwise returns
 * false, and the binding passes the call on to the host's MPI.
 */
bool bj_offload_try(struct bj_call *call, int *status);

/* Fills a zeroed `kept` from arguments that MPI has accepted, and makes the call one that can be tried again and again.
 */
void bj_offload_keep(struct bj_call *call, struct bj_kept_call *kept);

/* No start may be unfinished. */
void bj_offload_drop(struct bj_kept_call *kept);

/* Whether calls may be offloaded now. If not, MPI may not be running. */
bool bj_offload_is_active(void);

/* Whether it looks at calls' arguments, as it also does for a profile. */
bool bj_offload_reads_calls(void);

/* Has polls answer other ranks from now on, even if this one has made no call. */
void bj_offload_listen(void);

/* Offloads calls from now on. The session, the cache and the groups must be ready. */
void bj_offload_enable(const struct bj_policy *agreed);

/* Leaves all calls to the host's MPI from now on, and counts them under `reason`. */
void bj_offload_disable(enum bj_decision reason);

/* Whether any request, or any broadcast of a group's name, is unfinished. */
bool bj_offload_is_busy(void);

/* That, or another rank may need an answer. */
bool bj_offload_wants_polls(void);

/* Whether the bindings must poll in the calls that wait or test, since MPI does not. */
static inline bool bj_offload_needs_polls(void)
{
    return !BJ_HOSTMPI_POLLS && bj_offload_wants_polls();
}

/* Completes the requests that have ended, and returns how much work it did. Any thread may call it, at any time. */
int bj_offload_poll(void);

#endif
