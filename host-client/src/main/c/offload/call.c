#include "offload/call.h"

#include "base.h"

#include <inttypes.h>

static bool measure_block(const struct bj_side *side, uint64_t *bytes)
{
    if (side->count < 0 || side->type == BJ_NO_HANDLE || side->type == bj_mpi.datatype_null) {
        return false;
    }
    MPI_Count element_bytes = 0;
    bj_mpi.Type_size_x(side->type, &element_bytes);
    *bytes = (uint64_t)element_bytes * (uint64_t)side->count;
    return true;
}

uint64_t bj_call_block_bytes(const struct bj_call *call)
{
    uint64_t bytes = 0;
    if (!measure_block(&call->receive, &bytes) && call->send.buffer != MPI_IN_PLACE) {
        measure_block(&call->send, &bytes);
    }
    return bytes;
}

static struct bj_block block_at(uintptr_t address, int64_t count, const struct bj_datatype *type)
{
    uint64_t bytes = bj_datatype_bytes(type, count);
    if (bytes == 0 || bj_datatype_is_contiguous(type, count)) {
        return (struct bj_block){.address = address + type->first_byte, .bytes = bytes};
    }
    return (struct bj_block){.address = address, .bytes = bytes, .type = type->handle, .count = count};
}

/* With the error class that MPI's own checks give each. */
struct mistake {
    int error_class;
    const char *text;
};

static const struct mistake bad_type = {MPI_ERR_TYPE, "a null or uncommitted datatype"};
static const struct mistake bad_count = {MPI_ERR_COUNT, "a negative count"};
static const struct mistake null_array = {MPI_ERR_ARG, "a null array"};
static const struct mistake misplaced_in_place = {BJ_ERR_MISPLACED_IN_PLACE, "MPI_IN_PLACE as the receive buffer"};

/* Each of these returns NULL, or what is wrong with the side. */

static const struct mistake *describe(MPI_Datatype handle, int64_t count, struct bj_datatype *type)
{
    bool described = handle != BJ_NO_HANDLE && handle == type->handle;
    if (!described && !bj_datatype_describe(handle, type)) {
        return &bad_type;
    }
    return count < 0 ? &bad_count : NULL;
}

static const struct mistake *lay_out_even(const struct bj_side *side, struct bj_layout *layout)
{
    struct bj_datatype type = {0};
    const struct mistake *mistake = describe(side->type, side->count, &type);
    if (mistake == NULL) {
        layout->first = block_at((uintptr_t)side->buffer, side->count, &type);
        layout->stride = (uintptr_t)side->count * (uintptr_t)type.extent;
    }
    return mistake;
}

static int64_t number_at(const struct bj_call *call, const void *numbers, int index)
{
    _Static_assert(sizeof(MPI_Count) == sizeof(MPI_Aint), "large counts and displacements are read alike");
    return call->has_large_counts ? ((const MPI_Count *)numbers)[index] : ((const int *)numbers)[index];
}

uint64_t bj_call_elements(const struct bj_call *call, int members)
{
    uint64_t elements = 0;
    for (int i = 0; call->receive.counts != NULL && i < members; i++) {
        elements += number_at(call, call->receive.counts, i);
    }
    return elements;
}

static const struct mistake *lay_out_uneven(const struct bj_call *call, const struct bj_side *side,
                                            struct bj_layout *layout)
{
    enum bj_form form = call->form;
    if (side->counts == NULL || side->displacements == NULL || (form == BJ_FORM_W && side->types == NULL)) {
        return &null_array;
    }
    layout->blocks = bj_allocate(layout->members, sizeof *layout->blocks);
    struct bj_datatype type = {0};
    for (int i = 0; i < layout->members; i++) {
        MPI_Datatype handle = form == BJ_FORM_W ? side->types[i] : side->type;
        int64_t count = number_at(call, side->counts, i);
        if (form == BJ_FORM_W && count == 0) {
            continue;
        }
        const struct mistake *mistake = describe(handle, count, &type);
        if (mistake != NULL) {
            return mistake;
        }
        uintptr_t unit = form == BJ_FORM_W ? 1 : (uintptr_t)type.extent;
        uintptr_t address = (uintptr_t)side->buffer + (uintptr_t)number_at(call, side->displacements, i) * unit;
        layout->blocks[i] = block_at(address, count, &type);
    }
    return NULL;
}

static const struct mistake *lay_out(const struct bj_call *call, const struct bj_side *side, struct bj_layout *layout)
{
    if (side->buffer == MPI_IN_PLACE) {
        return &misplaced_in_place;
    }
    layout->even = call->form == BJ_FORM_EVEN;
    layout->absolute = side->buffer == MPI_BOTTOM;
    return layout->even ? lay_out_even(side, layout) : lay_out_uneven(call, side, layout);
}

int bj_call_lay_out(const struct bj_call *call, int rank, int members, struct bj_layout *send,
                    struct bj_layout *receive, struct bj_fault *fault)
{
    *send = *receive = (struct bj_layout){.members = members};
    const struct mistake *mistake = lay_out(call, &call->receive, receive);
    if (mistake == NULL) {
        mistake = lay_out(call, call->send.buffer == MPI_IN_PLACE ? &call->receive : &call->send, send);
    }
    if (mistake != NULL) {
        bj_fault_set(fault, BJ_FAULT_BAD_REQUEST, "the call was given %s", mistake->text);
        return mistake->error_class;
    }
    uint64_t sent = bj_layout_block(send, rank).bytes;
    uint64_t received = bj_layout_block(receive, rank).bytes;
    if (sent != received) {
        bj_fault_set(fault, BJ_FAULT_SIZES_DISAGREE,
                     "sizes disagree: it sends itself %" PRIu64 " bytes but expects %" PRIu64, sent, received);
        return MPI_ERR_TRUNCATE;
    }
    return MPI_SUCCESS;
}

struct bj_block bj_layout_block(const struct bj_layout *layout, int member)
{
    if (!layout->even) {
        return layout->blocks[member];
    }
    struct bj_block block = layout->first;
    block.address += (uintptr_t)member * layout->stride;
    return block;
}
