#include "offload/route.h"

#include "base.h"

#include <string.h>

struct stretch {
    uint64_t address;
    uint64_t bytes;
};

static enum bj_route wanted_route;

static struct stretch block_of(const struct bj_wire_buffer *buffer, size_t member)
{
    return buffer->table_length == 0
               ? (struct stretch){buffer->address + member * buffer->count, buffer->count}
               : (struct stretch){buffer->address + buffer->displacements[member], buffer->counts[member]};
}

/* Some programs pass one buffer twice for MPI_IN_PLACE. The staged route gets that right too. */
static bool is_in_place(const struct bj_call *call, const struct bj_wire_buffer *send,
                        const struct bj_wire_buffer *receive, bool sends_copy)
{
    bool in_place = call->send.buffer == MPI_IN_PLACE && !sends_copy;
    for (size_t member = 0; !in_place && (member == 0 || member < send->table_length); member++) {
        struct stretch sent = block_of(send, member);
        struct stretch received = block_of(receive, member);
        in_place = sent.bytes > 0 && received.bytes > 0 && sent.address < received.address + received.bytes &&
                   received.address < sent.address + sent.bytes;
    }
    return in_place;
}

static const char *find_reason_to_stage(const struct bj_call *call, const struct bj_wire_buffer *send,
                                        const struct bj_wire_buffer *receive, bool sends_copy)
{
    if (wanted_route == BJ_ROUTE_STAGED) {
        return "as asked";
    }
    if (!bj_session_has_direct_route()) {
        return "with older servers";
    }
    if (wanted_route == BJ_ROUTE_AUTO && !bj_session_crosses_network()) {
        return "with each server on its host's machine";
    }
    if (wanted_route == BJ_ROUTE_AUTO && call->form == BJ_FORM_EVEN && send->count <= BJ_SMALL_BLOCK_BYTES) {
        return "with small blocks";
    }
    return call->collective == BLUEJAY_ALLTOALL && is_in_place(call, send, receive, sends_copy) ? "in place" : NULL;
}

void bj_route_start(enum bj_route wanted)
{
    wanted_route = wanted;
}

const char *bj_route_choose(const struct bj_call *call, struct bj_group *group, const struct bj_buffer *send,
                            const struct bj_buffer *receive, struct bj_wire_route *route)
{
    const char *reason = find_reason_to_stage(call, &send->wire, &receive->wire, send->must_pack);
    if (reason != NULL) {
        return reason;
    }
    if (!group->tried_data_lanes) {
        group->tried_data_lanes = true;
        bj_lock();
        group->obstacle = bj_session_open_data_lanes(group->distinct_servers, group->servers);
        bj_unlock();
    }
    route->direct = group->obstacle == NULL;
    route->obstacle = group->obstacle;
    return NULL;
}

void bj_route_copy_own_block(int member, const struct bj_buffer *send, const struct bj_buffer *receive)
{
    struct stretch from = block_of(&send->wire, bj_layout_index(&send->layout, member));
    struct stretch to = block_of(&receive->wire, member);
    if (from.bytes > 0 && from.address != to.address) {
        memmove((void *)to.address, (const void *)from.address, from.bytes);
    }
}
