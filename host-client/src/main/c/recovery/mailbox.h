/* Short notes between ranks, by the host's MPI, on a private duplicate of the world. */
#ifndef BJ_MAILBOX_H
#define BJ_MAILBOX_H

#include "hostmpi/hostmpi.h"

/* The tags of notes. Higher ones on the communicator are free for other messages. */
enum bj_note_kind {
    BJ_NOTE_STATEMENT,
    BJ_NOTE_REDO,
    BJ_NOTE_KINDS
};

typedef void bj_note_reader(enum bj_note_kind kind, int sender, const void *note, size_t bytes);

/* Both are collective. The stop keeps polling until all ranks have come to it. */
void bj_mailbox_start(void);
void bj_mailbox_stop(void);

/* Its errors return. */
MPI_Comm bj_mailbox_comm(void);

/* Copies the note, which a later poll sends. Needs the library's lock. */
void bj_mailbox_send(enum bj_note_kind kind, int rank, const void *note, size_t bytes);

/* Whether MPI has yet to finish any note, and whether it has yet to be given one. */
bool bj_mailbox_is_sending(void);
bool bj_mailbox_has_unsent(void);

/* Returns how many notes it has given to `reader`. One thread at a time, without the lock. */
int bj_mailbox_poll(bj_note_reader *reader);

#endif
