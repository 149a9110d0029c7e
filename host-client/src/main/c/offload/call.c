#include "offload/call.h"

#include "base.h"
#include "offload/datatype.h"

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
    if (call->kept != NULL) {
        return call->kept->size;
    }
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
static const struct mistake bad_root = {MPI_ERR_ROOT, "a root that is not in its communicator"};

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

uint64_t bj_call_size(const struct bj_call *call, int members)
{
    if (call->form == BJ_FORM_EVEN || call->kept != NULL) {
        return bj_call_block_bytes(call);
    }
    uint64_t elements = 0;
    for (int i = 0; call->receive.counts != NULL && i < members; i++) {
        elements += number_at(call, call->receive.counts, i);
    }
    return elements;
}

static uint64_t element_bytes(MPI_Datatype type)
{
    uint64_t bytes = 0;
    measure_block(&(struct bj_side){.count = 1, .type = type}, &bytes);
    return (int64_t)bytes < 0 ? 0 : bytes;
}

uint64_t bj_call_sent_bytes(const struct bj_call *call, int members)
{
    if (call->kept != NULL) {
        return call->kept->sent_bytes;
    }
    if (call->form == BJ_FORM_EVEN) {
        return bj_call_block_bytes(call) * (call->collective == BLUEJAY_BROADCAST ? 1 : members);
    }
    bool has_send_counts = call->collective == BLUEJAY_ALLTOALL && call->send.buffer != MPI_IN_PLACE;
    const struct bj_side *side = has_send_counts ? &call->send : &call->receive;
    if (side->counts == NULL || (call->form == BJ_FORM_W && side->types == NULL) || bj_comm_is_inter(call->comm)) {
        return 0;
    }
    uint64_t bytes = 0;
    uint64_t each = call->form == BJ_FORM_V ? element_bytes(side->type) : 0;
    for (int i = 0; i < members; i++) {
        int64_t count = number_at(call, side->counts, i);
        if (count > 0) {
            bytes += count * (call->form == BJ_FORM_W ? element_bytes(side->types[i]) : each);
        }
    }
    return bytes;
}

static const struct mistake *lay_out_uneven(const struct bj_call *call, const struct bj_side *side,
                                            struct bj_layout *layout)
{
    enum bj_form form = call->form;
    if (side->counts == NULL || side->displacements == NULL || (form == BJ_FORM_W && side->types == NULL)) {
        return &null_array;
    }
    layout->blocks = bj_allocate(layout->count, sizeof *layout->blocks);
    struct bj_datatype type = {0};
    for (int i = 0; i < layout->count; i++) {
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

static const struct mistake *lay_out_all(const struct bj_call *call, const struct bj_side *side, int members,
                                         struct bj_layout *layout)
{
    if (side->buffer == MPI_IN_PLACE) {
        return &misplaced_in_place;
    }
    *layout = (struct bj_layout){
        .count = members, .even = call->form == BJ_FORM_EVEN, .absolute = side->buffer == MPI_BOTTOM};
    return layout->even ? lay_out_even(side, layout) : lay_out_uneven(call, side, layout);
}

static const struct mistake *lay_out_one(const struct bj_side *side, struct bj_layout *layout)
{
    const struct mistake *mistake = side->buffer == MPI_IN_PLACE ? &misplaced_in_place : lay_out_even(side, layout);
    *layout = bj_layout_of_one(layout->first, side->buffer == MPI_BOTTOM);
    return mistake;
}

static const struct mistake *lay_out(const struct bj_call *call, int rank, int members, struct bj_blocks *blocks)
{
    if (call->collective == BLUEJAY_BROADCAST) {
        int root = call->receive.root;
        return root < 0 || root >= members
                   ? &bad_root
                   : lay_out_one(&call->receive, rank == root ? &blocks->send : &blocks->receive);
    }
    const struct mistake *mistake = lay_out_all(call, &call->receive, members, &blocks->receive);
    bool in_place = call->send.buffer == MPI_IN_PLACE;
    if (mistake != NULL) {
        return mistake;
    }
    if (call->collective == BLUEJAY_ALLTOALL) {
        return lay_out_all(call, in_place ? &call->receive : &call->send, members, &blocks->send);
    }
    if (!in_place) {
        return lay_out_one(&call->send, &blocks->send);
    }
    blocks->send = bj_layout_of_one(bj_layout_block(&blocks->receive, rank), blocks->receive.absolute);
    return NULL;
}

struct bj_blocks bj_call_lay_out(const struct bj_call *call, int rank, int members, struct bj_fault *fault)
{
    const struct bj_kept_call *kept = call->kept;
    if (kept != NULL) {
        if (kept->fault.kind != BJ_FAULT_NONE) {
            *fault = kept->fault;
        }
        return (struct bj_blocks){bj_layout_lend(&kept->blocks.send), bj_layout_lend(&kept->blocks.receive),
                                  kept->blocks.error_class};
    }
    struct bj_blocks blocks = {{.even = true}, {.even = true}, MPI_SUCCESS};
    const struct mistake *mistake = lay_out(call, rank, members, &blocks);
    if (mistake != NULL) {
        bj_fault_set(fault, BJ_FAULT_BAD_REQUEST, "the call was given %s", mistake->text);
        bj_layout_free(&blocks.send);
        bj_layout_free(&blocks.receive);
        return (struct bj_blocks){{.even = true}, {.even = true}, mistake->error_class};
    }
    uint64_t sent = bj_layout_block(&blocks.send, rank).bytes;
    uint64_t received = bj_layout_block(&blocks.receive, rank).bytes;
    if (sent != received && call->collective != BLUEJAY_BROADCAST) {
        bj_fault_set(fault, BJ_FAULT_SIZES_DISAGREE,
                     "sizes disagree: it sends itself %" PRIu64 " bytes but expects %" PRIu64, sent, received);
        blocks.error_class = MPI_ERR_TRUNCATE;
    }
    return blocks;
}
