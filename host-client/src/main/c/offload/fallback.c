#include "offload/fallback.h"

#include "base.h"
#include "offload/servers.h"
#include "recovery/mailbox.h"

#include <sched.h>
#include <stdlib.h>

#define PATIENCE_NS (20 * BJ_NS_PER_SECOND)

#define REQUEST_OF(pointer, field) ((struct bj_request *)((char *)(pointer)-offsetof(struct bj_request, field)))

/* A ballot in which each member votes once it has freed the group and holds no call of it. */
struct retirement {
    struct bj_ballot ballot; /* first, so that a pointer to it is one to the whole */
    uint64_t id;
};

static struct bj_ledgers ledgers;
static atomic_int waiting; /* requests that are kept, and posts that wait */
static _Atomic int64_t waiting_since_ns;

static void send_statement(struct bj_ledgers *unused, int rank, const void *statement, size_t bytes)
{
    (void)unused;
    bj_mailbox_send(BJ_NOTE_STATEMENT, rank, statement, bytes);
}

static void close_lanes(struct bj_ledgers *unused)
{
    (void)unused;
    bj_servers_abandon("another rank has lost its server");
}

static void on_retired(struct bj_ballot *ballot)
{
    if (ballot->state == BJ_BALLOT_COMPLETE) {
        bj_ledgers_forget(&ledgers, ((struct retirement *)ballot)->id);
    }
    free(ballot);
}

static void retire(struct bj_ledgers *unused, uint64_t id, int members)
{
    (void)unused;
    if (bj_session_is_open()) {
        struct retirement *retirement = bj_allocate(1, sizeof *retirement);
        *retirement = (struct retirement){{.key = ~id, .on_end = on_retired}, id};
        bj_session_vote(&retirement->ballot, members, NULL, 0);
    }
}

void bj_fallback_start(void)
{
    ledgers = (struct bj_ledgers){.send = send_statement, .close_lanes = close_lanes, .retire = retire};
    TAILQ_INIT(&ledgers.decided);
    bj_mailbox_start();
}

void bj_fallback_stop(void)
{
    bj_mailbox_stop();
}

static void begin_waiting(void)
{
    if (waiting++ == 0) {
        waiting_since_ns = bj_clock_ns();
    }
}

/* Needs the lock. A launcher that reads the counts says this itself. */
static void warn_of_loss(int member)
{
    static bool warned;
    if (member == 0 && !warned && !bj_counters_have_reader()) {
        warned = true;
        bj_log("going on with the host's MPI, because %s", bj_session_loss());
    }
}

/* Needs the lock. */
static struct bj_ledger *ledger_of(struct bj_group *group)
{
    if (group->ledger == NULL) {
        group->ledger = bj_ledgers_open(&ledgers, group->id, group->rank, group->members, group->world_ranks);
    }
    return group->ledger;
}

static enum bj_fate try_admit(struct bj_request *request, struct bj_group *group, uint64_t call, bool in_doubt)
{
    bj_lock();
    bool can_offload = !in_doubt && bj_servers_state() == BJ_SERVERS_CONNECTED;
    enum bj_fate fate = bj_ledger_admit(ledger_of(group), &request->entry, call, can_offload);
    if (fate != BJ_FATE_OFFLOAD) {
        warn_of_loss(group->rank);
    }
    bj_unlock();
    return fate;
}

bool bj_fallback_admit(struct bj_request *request, struct bj_group *group, uint64_t call, bool in_doubt)
{
    enum bj_fate fate = try_admit(request, group, call, in_doubt);
    if (fate != BJ_FATE_OFFLOAD) {
        /* This rank's own statement must be out before it enters a call in which it may not be polled. */
        begin_waiting();
        for (; fate == BJ_FATE_UNKNOWN || bj_mailbox_has_unsent(); sched_yield()) {
            bj_hostmpi_progress();
            fate = fate == BJ_FATE_UNKNOWN ? try_admit(request, group, call, in_doubt) : fate;
        }
        waiting--;
    }
    return fate != BJ_FATE_HOST;
}

void bj_fallback_answer_early(struct bj_group *group)
{
    if (!BJ_HOSTMPI_POLLS) {
        bj_lock();
        bj_ledger_settle(ledger_of(group));
        bj_unlock();
        while (bj_mailbox_has_unsent()) {
            bj_hostmpi_progress();
        }
    }
}

static uint64_t bytes_to(struct bj_redo *redo, int member)
{
    const struct bj_request *request = REQUEST_OF(redo, redo);
    bool stays = member == request->member && request->leaves_own_block;
    return stays ? 0 : bj_layout_block(&request->send.layout, member).bytes;
}

static struct bj_message message_of(struct bj_redo *redo, int member, bool sending)
{
    const struct bj_request *request = REQUEST_OF(redo, redo);
    struct bj_block block = bj_layout_block(sending ? &request->send.layout : &request->receive.layout, member);
    if (sending && request->offsets != NULL) {
        uintptr_t copy = request->copy != NULL ? (uintptr_t)request->copy : request->send.wire.address;
        block = (struct bj_block){.address = copy + request->offsets[bj_layout_index(&request->send.layout, member)],
                                  .bytes = block.bytes};
    }
    return (struct bj_message){(void *)block.address, bj_block_create_type(&block)};
}

/* If the blocks could not be packed, no server has had this rank's buffers, so they are still as they were. */
static void find_copy(struct bj_request *request)
{
    const struct bj_layout *layout = &request->send.layout;
    request->offsets = bj_allocate(layout->count + 1, sizeof *request->offsets);
    for (int i = 0; i < layout->count; i++) {
        request->offsets[i + 1] = request->offsets[i] + bj_layout_block(layout, i).bytes;
    }
    if (!request->send.packed) {
        request->copy = bj_allocate(request->offsets[layout->count], 1);
        for (int i = 0; i < layout->count; i++) {
            struct bj_block block = bj_layout_block(layout, i);
            request->redo.is_broken |=
                block.bytes > 0 && !bj_block_copy_by_mpi(&block, request->copy + request->offsets[i], true);
        }
    }
}

static void start_redo(struct bj_request *request)
{
    struct bj_redo *redo = &request->redo;
    redo->key = bj_hash(bj_ledger_id(request->entry.ledger), request->entry.call);
    redo->operation = bj_hash(request->session.terms.collective, request->session.terms.root);
    redo->members = request->members;
    redo->ranks = bj_ledger_ranks(request->entry.ledger);
    redo->bytes_to = bytes_to;
    redo->message = message_of;
    if (request->send.must_pack && !redo->is_broken) {
        find_copy(request);
    }
    bj_redo_start(redo, request->member);
}

bool bj_fallback_keeps(struct bj_request *request)
{
    const struct bj_fault *fault = &request->session.fault;
    enum bj_outcome outcome = fault->kind == BJ_FAULT_NONE        ? BJ_OUTCOME_SUCCESS
                              : fault->kind == BJ_FAULT_PEER_LOST ? BJ_OUTCOME_LOST
                                                                  : BJ_OUTCOME_REJECTED;
    bj_lock();
    if (outcome == BJ_OUTCOME_LOST) {
        bj_servers_abandon(fault->cause);
        warn_of_loss(request->member);
    }
    enum bj_fate fate = bj_entry_on_outcome(&request->entry, outcome);
    bj_unlock();
    if (fate == BJ_FATE_SUCCEED) {
        request->session.fault.kind = BJ_FAULT_NONE;
        return false;
    }
    begin_waiting();
    if (fate == BJ_FATE_REDO) {
        start_redo(request);
    }
    return true;
}

bool bj_fallback_is_busy(void)
{
    return waiting > 0 || bj_mailbox_is_sending();
}

static void on_note(enum bj_note_kind kind, int sender, const void *note, size_t bytes)
{
    if (kind == BJ_NOTE_REDO) {
        bj_redo_on_note(note);
    } else {
        bj_lock();
        bj_ledgers_on_statement(&ledgers, sender, note, bytes);
        bj_unlock();
    }
}

static void take_result(struct bj_request *request)
{
    struct bj_fault *fault = &request->session.fault;
    const struct bj_redo *redo = &request->redo;
    request->redone = true;
    if (redo->broken_rank >= 0) {
        if (fault->kind != BJ_FAULT_BAD_REQUEST && fault->kind != BJ_FAULT_SIZES_DISAGREE) {
            bj_fault_set(fault, BJ_FAULT_BAD_REQUEST, "rank %d: the call's arguments are wrong", redo->broken_rank);
        }
    } else if (redo->error_class == MPI_ERR_TRUNCATE) {
        if (fault->kind != BJ_FAULT_SIZES_DISAGREE) {
            bj_fault_set(fault, BJ_FAULT_SIZES_DISAGREE, "sizes disagree: a block is longer than this rank expects");
        }
    } else if (redo->error_class != MPI_SUCCESS) {
        bj_fault_set(fault, BJ_FAULT_PEER_LOST, "the host's MPI could not redo the call: error class %d",
                     redo->error_class);
    } else {
        bj_counters_add_redo(request->session.terms.collective,
                             fault->kind != BJ_FAULT_NONE ? fault->cause : bj_session_loss());
        fault->kind = BJ_FAULT_NONE;
    }
    free(request->copy);
    free(request->offsets);
}

static struct bj_request *release(struct bj_request *request)
{
    bj_lock();
    bj_entry_release(&request->entry);
    bj_unlock();
    waiting_since_ns = bj_clock_ns();
    waiting--;
    return request;
}

static void warn_if_stuck(void)
{
    static bool warned;
    if (!BJ_HOSTMPI_POLLS && !warned && bj_clock_ns() - waiting_since_ns > PATIENCE_NS) {
        warned = true;
        bj_log(
            "rank %d has waited 20 s for others to help it finish a call on the host. Under this MPI they can "
            "only in waits, tests and the usual sends and receives; one that sits in a blocking collective never will",
            bj_launcher_rank());
    }
}

struct bj_request *bj_fallback_poll(void)
{
    bj_mailbox_poll(on_note);
    while (waiting > 0) {
        bj_lock();
        struct bj_entry *entry = bj_ledgers_take_decided(&ledgers);
        bj_unlock();
        if (entry == NULL) {
            warn_if_stuck();
            break;
        }
        struct bj_request *request = REQUEST_OF(entry, entry);
        if (entry->fate == BJ_FATE_SUCCEED) {
            request->session.fault.kind = BJ_FAULT_NONE;
            return release(request);
        }
        start_redo(request);
    }
    /* Others may still need this rank's notes, and it may not be polled again once its own call has ended. */
    struct bj_redo *redo = bj_mailbox_has_unsent() ? NULL : bj_redo_poll();
    if (redo == NULL) {
        return NULL;
    }
    take_result(REQUEST_OF(redo, redo));
    return release(REQUEST_OF(redo, redo));
}
