#include "offload/request.h"

#include "base.h"
#include "offload/route.h"

/* Some programs pass one buffer twice for MPI_IN_PLACE. */
static void note_aliases(struct bj_request *request, const struct bj_call *call)
{
    bool is_twice = call->send.buffer == call->receive.buffer;
    if (call->collective == BLUEJAY_ALLTOALL) {
        /* A redo needs the blocks as they were. */
        request->send.must_pack = request->session.route.recoverable && (is_twice || call->send.buffer == MPI_IN_PLACE);
        return;
    }
    struct bj_block sent = bj_layout_block(&request->send.layout, request->member);
    struct bj_block received = bj_layout_block(&request->receive.layout, request->member);
    bool is_same = sent.address == received.address && sent.type == BJ_NO_HANDLE && received.type == BJ_NO_HANDLE;
    request->leaves_own_block = call->collective == BLUEJAY_BROADCAST || call->send.buffer == MPI_IN_PLACE || is_same;
    request->send.must_pack = is_twice && !request->leaves_own_block;
}

static void retain_types(struct bj_request *request)
{
    bj_layout_retain_types(&request->send.layout);
    bj_layout_retain_types(&request->receive.layout);
}

static bool is_receiver_of_broadcast(const struct bj_request *request)
{
    return request->session.terms.collective == BLUEJAY_BROADCAST && request->member != request->session.terms.root;
}

/* A broadcast has one buffer, which the wire names as both. */
static bool pin_buffers(struct bj_request *request)
{
    struct bj_fault *fault = &request->session.fault;
    bool pinned = fault->kind == BJ_FAULT_NONE && bj_buffer_prepare_send(&request->send, fault) &&
                  bj_buffer_prepare_receive(&request->receive, fault);
    if (is_receiver_of_broadcast(request)) {
        request->send.wire = request->receive.wire;
    } else if (request->session.terms.collective == BLUEJAY_BROADCAST) {
        request->receive.wire = request->send.wire;
    }
    request->redo.is_broken = fault->kind == BJ_FAULT_BAD_REQUEST;
    return pinned;
}

static bool try_admit(struct bj_request *request, const struct bj_group *group)
{
    request->session.table_entries = 2 * (size_t)(request->receive.layout.even ? 1 : group->members);
    bj_lock();
    bool admitted = bj_backlog_try_admit(group->backlog, &request->session);
    bj_unlock();
    return admitted;
}

static void choose_route(struct bj_request *request, const struct bj_call *call, struct bj_group *group)
{
    request->reason_to_stage = bj_route_choose(call, group, &request->send, &request->receive, &request->session.route);
    if (request->session.route.direct && is_receiver_of_broadcast(request)) {
        bj_buffer_expose(&request->send, &request->session.fault);
    }
}

int bj_request_describe(struct bj_request *request, const struct bj_call *call, struct bj_group *group)
{
    struct bj_session_request *session = &request->session;
    request->member = group->rank;
    request->members = group->members;
    session->send = &request->send.wire;
    session->receive = &request->receive.wire;
    session->terms = (struct bj_wire_terms){call->collective, call->receive.root,
                                            call->kept != NULL && bj_session_has_collectives()};
    session->kept = call->kept != NULL ? &call->kept->digest : NULL;

    struct bj_blocks blocks = bj_call_lay_out(call, group->rank, group->members, &session->fault);
    request->send.layout = blocks.send;
    request->receive.layout = blocks.receive;
    /* Not every MPI refuses a rank's own block for its size, so that too is left to the redo. */
    if (request->entry.ledger != NULL &&
        (blocks.error_class == MPI_SUCCESS || blocks.error_class == MPI_ERR_TRUNCATE)) {
        blocks.error_class = MPI_SUCCESS;
        session->route.recoverable = true;
        retain_types(request);
    }
    note_aliases(request, call);

    request->is_held = !try_admit(request, group);
    if (!request->is_held && pin_buffers(request)) {
        choose_route(request, call, group);
    } else if (session->fault.kind == BJ_FAULT_NONE) {
        request->reason_to_stage = "behind too many outstanding calls";
        retain_types(request);
    }
    return blocks.error_class;
}

void bj_request_pin_held(struct bj_request *request)
{
    if (pin_buffers(request) && request->session.terms.collective == BLUEJAY_ALLGATHER) {
        bj_route_copy_own_block(request->member, &request->send, &request->receive);
    }
}

bool bj_request_copies_own_block(const struct bj_request *request)
{
    const struct bj_session_request *session = &request->session;
    if (request->is_held || session->fault.kind != BJ_FAULT_NONE) {
        return false;
    }
    return session->terms.collective == BLUEJAY_ALLTOALL ? session->route.direct
                                                         : session->terms.collective == BLUEJAY_ALLGATHER;
}
