/*
 * Back-pressure. A server keeps only so many requests for a rank, and each takes registrations on the host. Past a
 * window, a request is held here with nothing pinned, until earlier ones have ended. A group's requests keep their
 * order. Each group may always have one admitted, since its members may wait for that before they post any other.
 *
 * All of this needs the library's lock.
 */
#ifndef BJ_BACKLOG_H
#define BJ_BACKLOG_H

#include "session/session.h"

/* A group's held requests. It outlives the group until they have all ended. */
struct bj_backlog;

struct bj_backlog *bj_backlog_create(void);

/* Says that the server knows the group by this name. */
void bj_backlog_open(struct bj_backlog *backlog, uint64_t group);

/* Closes the group on the server, after its last request has been posted. The caller must not use it again. */
void bj_backlog_close(struct bj_backlog *backlog);

/* Whether the caller may post a request, whose `table_entries` is set. If not, bj_backlog_hold must follow. */
bool bj_backlog_try_admit(struct bj_backlog *backlog, struct bj_session_request *request);

void bj_backlog_hold(struct bj_session_request *request);

/* Admits a held request, or returns NULL. It keeps its place until bj_backlog_post, before which none may follow. */
struct bj_session_request *bj_backlog_admit_next(void);

void bj_backlog_post(struct bj_session_request *request);

/* For every admitted request that bj_session_poll has returned. */
void bj_backlog_on_ended(const struct bj_session_request *request);

#endif
