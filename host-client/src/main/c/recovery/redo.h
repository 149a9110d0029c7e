/*
 * One call by the host MPI's sends and receives, since no collective can be put into the program's order. Every
 * member first sends every other a note, so none finishes before all have begun, and a call's messages need no order.
 *
 * All of this belongs to the thread that polls, and takes the library's lock itself.
 */
#ifndef BJ_REDO_H
#define BJ_REDO_H

#include "hostmpi/hostmpi.h"

#include <sys/queue.h>

/* A block as MPI takes it. The redo frees the type. */
struct bj_message {
    void *address;
    MPI_Datatype type; /* of the whole block */
};

struct bj_redo {
    /* The caller fills these in. */
    uint64_t key;       /* the same on all members, and unique in the run */
    uint64_t operation; /* if members disagree on this, the call fails for all */
    int members;
    const uint32_t *ranks;
    bool is_broken; /* this member's arguments are wrong, so none is used, and the call fails for all */
    uint64_t (*bytes_to)(struct bj_redo *redo, int member);
    struct bj_message (*message)(struct bj_redo *redo, int member, bool sending);

    /* The result. */
    int broken_rank; /* or -1 */
    int error_class;

    /* The rest is the redo's own. */
    int member;
    int tag;
    MPI_Request *requests; /* NULL until all notes are in */
    int request_count;
    int ended_count;
    TAILQ_ENTRY(bj_redo) link;
};

void bj_redo_start(struct bj_redo *redo, int member);

void bj_redo_on_note(const void *note);

/* Returns a redo that has ended, or NULL. */
struct bj_redo *bj_redo_poll(void);

#endif
