#include "session/backlog.h"

#include "base.h"

#include <stdlib.h>

/*
 * A server takes 65,536 requests and 6,291,456 entries of tables, and the transport local 65,536 regions, two to a
 * request. What these leave is for the one request of each further group, for keys, and for the groups' members.
 */
#define WINDOW_REQUESTS 30000
#define WINDOW_TABLE_ENTRIES (4U << 20)

struct bj_backlog {
    uint64_t group;
    bool is_open;
    bool is_closing;
    int admitted;
    struct bj_session_requests held;
    TAILQ_ENTRY(bj_backlog) link; /* while any is held */
};

static int admitted;
static size_t admitted_entries;

/* Those that have none admitted come first. */
static TAILQ_HEAD(, bj_backlog) waiting = TAILQ_HEAD_INITIALIZER(waiting);

static void enlist(struct bj_backlog *backlog)
{
    if (backlog->admitted == 0) {
        TAILQ_INSERT_HEAD(&waiting, backlog, link);
    } else {
        TAILQ_INSERT_TAIL(&waiting, backlog, link);
    }
}

static bool try_charge(const struct bj_session_request *request)
{
    bool fits = admitted < WINDOW_REQUESTS && admitted_entries + request->table_entries <= WINDOW_TABLE_ENTRIES;
    if (!fits && request->backlog->admitted > 0) {
        return false;
    }
    request->backlog->admitted++;
    admitted++;
    admitted_entries += request->table_entries;
    return true;
}

static void finish_closing(struct bj_backlog *backlog)
{
    if (!backlog->is_closing || !TAILQ_EMPTY(&backlog->held)) {
        return;
    }
    if (backlog->is_open) {
        backlog->is_open = false;
        bj_wire_close_group(bj_session_send, backlog->group);
    }
    if (backlog->admitted == 0) {
        free(backlog);
    }
}

struct bj_backlog *bj_backlog_create(void)
{
    struct bj_backlog *backlog = bj_allocate(1, sizeof *backlog);
    TAILQ_INIT(&backlog->held);
    return backlog;
}

void bj_backlog_open(struct bj_backlog *backlog, uint64_t group)
{
    backlog->group = group;
    backlog->is_open = true;
}

void bj_backlog_close(struct bj_backlog *backlog)
{
    backlog->is_closing = true;
    finish_closing(backlog);
}

bool bj_backlog_try_admit(struct bj_backlog *backlog, struct bj_session_request *request)
{
    request->backlog = backlog;
    return TAILQ_EMPTY(&backlog->held) && try_charge(request);
}

void bj_backlog_hold(struct bj_session_request *request)
{
    if (TAILQ_EMPTY(&request->backlog->held)) {
        enlist(request->backlog);
    }
    TAILQ_INSERT_TAIL(&request->backlog->held, request, link);
}

struct bj_session_request *bj_backlog_admit_next(void)
{
    struct bj_backlog *backlog = TAILQ_FIRST(&waiting);
    /* Once the session has ended, a request needs no name to fail. */
    while (backlog != NULL && !backlog->is_open && bj_session_is_open()) {
        backlog = TAILQ_NEXT(backlog, link);
    }
    return backlog != NULL && try_charge(TAILQ_FIRST(&backlog->held)) ? TAILQ_FIRST(&backlog->held) : NULL;
}

void bj_backlog_post(struct bj_session_request *request)
{
    struct bj_backlog *backlog = request->backlog;
    TAILQ_REMOVE(&backlog->held, request, link);
    TAILQ_REMOVE(&waiting, backlog, link);
    if (!TAILQ_EMPTY(&backlog->held)) {
        enlist(backlog);
    }
    bj_session_post(request, backlog->group);
    finish_closing(backlog);
}

void bj_backlog_on_ended(const struct bj_session_request *request)
{
    struct bj_backlog *backlog = request->backlog;
    admitted--;
    admitted_entries -= request->table_entries;
    if (--backlog->admitted == 0 && !TAILQ_EMPTY(&backlog->held)) {
        TAILQ_REMOVE(&waiting, backlog, link);
        enlist(backlog);
    }
    finish_closing(backlog);
}
