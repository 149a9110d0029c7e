#include "recovery/mailbox.h"

#include "base.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

/* Open MPI walks all open sends in every test. */
#define MOST_OPEN_SENDS 64
#define NAP_US 50

struct note {
    enum bj_note_kind kind;
    int rank;
    int bytes;
    MPI_Request request;
    STAILQ_ENTRY(note) link;
    uint64_t words[];
};

static MPI_Comm comm;
static STAILQ_HEAD(, note) unsent = STAILQ_HEAD_INITIALIZER(unsent); /* needs the lock */
static atomic_int unsent_count;
static atomic_int outgoing_count; /* those, and the ones under way */

/* These are the poller's. */
static STAILQ_HEAD(, note) under_way = STAILQ_HEAD_INITIALIZER(under_way);
static int under_way_count;
static struct note *arriving;

void bj_mailbox_start(void)
{
    bj_mpi.Comm_dup(bj_mpi.comm_world, &comm);
    bj_mpi.Comm_set_errhandler(comm, bj_mpi.errors_return);
}

static bool has_ended(MPI_Request *request)
{
    int done = 0;
    return bj_mpi.Test(request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done;
}

/* A rank that has finished may wait here for hours, so it naps. */
void bj_mailbox_stop(void)
{
    MPI_Request barrier = BJ_NO_HANDLE;
    bj_mpi.Ibarrier(comm, &barrier);
    while (!has_ended(&barrier)) {
        bj_hostmpi_progress();
        usleep(NAP_US);
    }
}

MPI_Comm bj_mailbox_comm(void)
{
    return comm;
}

static struct note *create(enum bj_note_kind kind, int rank, size_t bytes)
{
    struct note *note = bj_allocate(1, sizeof *note + bytes);
    *note = (struct note){.kind = kind, .rank = rank, .bytes = (int)bytes};
    return note;
}

void bj_mailbox_send(enum bj_note_kind kind, int rank, const void *text, size_t bytes)
{
    struct note *note = create(kind, rank, bytes);
    memcpy(note->words, text, bytes);
    STAILQ_INSERT_TAIL(&unsent, note, link);
    unsent_count++;
    outgoing_count++;
}

bool bj_mailbox_is_sending(void)
{
    return outgoing_count > 0;
}

bool bj_mailbox_has_unsent(void)
{
    return unsent_count > 0;
}

static struct note *take_unsent(void)
{
    bj_lock();
    struct note *note = STAILQ_FIRST(&unsent);
    STAILQ_REMOVE_HEAD(&unsent, link);
    bj_unlock();
    return note;
}

/* Each open send gets one test, so a rank that is slow to receive holds up no other's notes. */
static void advance_sends(void)
{
    while (unsent_count > 0 && under_way_count < MOST_OPEN_SENDS) {
        struct note *note = take_unsent();
        bj_mpi.Isend(note->words, note->bytes, bj_mpi.byte, note->rank, (int)note->kind, comm, &note->request);
        STAILQ_INSERT_TAIL(&under_way, note, link);
        under_way_count++;
        unsent_count--;
    }
    for (int left = under_way_count; left > 0; left--) {
        struct note *note = STAILQ_FIRST(&under_way);
        STAILQ_REMOVE_HEAD(&under_way, link);
        if (has_ended(&note->request)) {
            free(note);
            under_way_count--;
            outgoing_count--;
        } else {
            STAILQ_INSERT_TAIL(&under_way, note, link);
        }
    }
}

static struct note *begin_receiving(void)
{
    for (enum bj_note_kind kind = 0; kind < BJ_NOTE_KINDS; kind++) {
        int found = 0;
        MPI_Status status;
        bj_mpi.Iprobe(MPI_ANY_SOURCE, (int)kind, comm, &found, &status);
        if (found) {
            int bytes = 0;
            bj_mpi.Get_count(&status, bj_mpi.byte, &bytes);
            struct note *note = create(kind, status.MPI_SOURCE, bytes);
            bj_mpi.Irecv(note->words, bytes, bj_mpi.byte, note->rank, (int)kind, comm, &note->request);
            return note;
        }
    }
    return NULL;
}

int bj_mailbox_poll(bj_note_reader *reader)
{
    int count = 0;
    while ((arriving != NULL || (arriving = begin_receiving()) != NULL) && has_ended(&arriving->request)) {
        reader(arriving->kind, arriving->rank, arriving->words, arriving->bytes);
        free(arriving);
        arriving = NULL;
        count++;
    }
    advance_sends();
    return count;
}
