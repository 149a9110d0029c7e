#include "recovery/redo.h"

#include "base.h"
#include "recovery/mailbox.h"

#include <stdlib.h>

struct note {
    uint64_t key;
    uint64_t operation;
    int32_t members;
    int32_t from;
    int32_t tag; /* of the sender's block; 0 if it has none */
    int32_t is_broken;
};

/* The notes of one call, which may come before this member has made it. */
struct call {
    uint64_t key; /* first, since it is what the tree compares */
    struct bj_redo *redo;
    int count;
    struct note notes[];
};

static void *calls;
static TAILQ_HEAD(, bj_redo) moving = TAILQ_HEAD_INITIALIZER(moving);

/* A tag comes round again only after more calls than a rank may have open. */
static int next_tag(void)
{
    static int tag = BJ_NOTE_KINDS;
    int *highest = NULL;
    int found = 0;
    bj_mpi.Comm_get_attr(bj_mpi.comm_world, MPI_TAG_UB, &highest, &found);
    tag = tag < (found ? *highest : BJ_UNUSED_TAG) ? tag + 1 : BJ_NOTE_KINDS;
    return tag;
}

static void note_error(struct bj_redo *redo, int status)
{
    if (status != MPI_SUCCESS) {
        bj_mpi.Error_class(status, &redo->error_class);
    }
}

static void post(struct bj_redo *redo, int member, bool sending, int tag)
{
    struct bj_message message = redo->message(redo, member, sending);
    MPI_Request *request = &redo->requests[redo->request_count];
    int rank = (int)redo->ranks[member];
    int status = sending ? bj_mpi.Isend(message.address, 1, message.type, rank, tag, bj_mailbox_comm(), request)
                         : bj_mpi.Irecv(message.address, 1, message.type, rank, tag, bj_mailbox_comm(), request);
    redo->request_count += status == MPI_SUCCESS;
    note_error(redo, status);
    bj_mpi.Type_free(&message.type);
}

static void move_blocks(struct bj_redo *redo, const struct note *notes)
{
    redo->requests = bj_allocate(2 * (size_t)redo->members, sizeof(MPI_Request));
    for (int member = redo->members - 1; member >= 0; member--) {
        bool is_broken = notes[member].is_broken || notes[member].operation != notes[0].operation;
        redo->broken_rank = is_broken ? (int)redo->ranks[member] : redo->broken_rank;
    }
    for (int member = 0; member < redo->members && redo->broken_rank < 0; member++) {
        if (notes[member].tag != 0) {
            post(redo, member, false, notes[member].tag);
        }
    }
    for (int step = 0; step < redo->members && redo->broken_rank < 0; step++) {
        int member = (redo->member + step) % redo->members;
        if (redo->bytes_to(redo, member) > 0) {
            post(redo, member, true, redo->tag);
        }
    }
    TAILQ_INSERT_TAIL(&moving, redo, link);
}

static void add_note(const struct note *note, struct bj_redo *redo)
{
    struct call *call = bj_tree_find(&calls, note->key);
    if (call == NULL) {
        call = bj_allocate(1, sizeof *call + note->members * sizeof *note);
        call->key = note->key;
        bj_tree_add(&calls, call);
    }
    call->notes[note->from] = *note;
    call->redo = redo != NULL ? redo : call->redo;
    if (++call->count == note->members && call->redo != NULL) {
        move_blocks(call->redo, call->notes);
        bj_tree_remove(&calls, call->key);
        free(call);
    }
}

void bj_redo_on_note(const void *note)
{
    add_note(note, NULL);
}

static struct note note_for(struct bj_redo *redo, int member)
{
    bool has_block = !redo->is_broken && redo->bytes_to(redo, member) > 0;
    return (struct note){redo->key,    redo->operation,           redo->members,
                         redo->member, has_block ? redo->tag : 0, redo->is_broken};
}

void bj_redo_start(struct bj_redo *redo, int member)
{
    redo->member = member;
    redo->tag = next_tag();
    redo->broken_rank = -1;
    bj_lock();
    for (int other = 0; other < redo->members; other++) {
        struct note note = note_for(redo, other);
        if (other != member) {
            bj_mailbox_send(BJ_NOTE_REDO, (int)redo->ranks[other], &note, sizeof note);
        }
    }
    bj_unlock();
    struct note own = note_for(redo, member);
    add_note(&own, redo);
}

static bool advance(struct bj_redo *redo)
{
    for (; redo->ended_count < redo->request_count; redo->ended_count++) {
        int done = 0;
        int status = bj_mpi.Test(&redo->requests[redo->ended_count], &done, MPI_STATUS_IGNORE);
        if (status == MPI_SUCCESS && !done) {
            return false;
        }
        note_error(redo, status);
    }
    return true;
}

/* It looks at one, and at another the next time. MPI advances all their messages meanwhile. */
struct bj_redo *bj_redo_poll(void)
{
    struct bj_redo *redo = TAILQ_FIRST(&moving);
    if (redo == NULL) {
        return NULL;
    }
    TAILQ_REMOVE(&moving, redo, link);
    if (!advance(redo)) {
        TAILQ_INSERT_TAIL(&moving, redo, link);
        return NULL;
    }
    free(redo->requests);
    return redo;
}
