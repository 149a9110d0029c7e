#include "offload/datatype.h"

#include "base.h"

#include <stdlib.h>

/* The arguments that a derived type was made from, laid out as MPI_Type_get_contents documents for each combiner. */
struct contents {
    int combiner;
    int integer_count;
    int address_count;
    int type_count;
    int *integers;
    MPI_Aint *addresses;
    MPI_Datatype *types;
};

/* So many elements of an older type, back to back. */
struct segment {
    int64_t count;
    MPI_Aint displacement;
};

/* A derived type is analysed once, and then carries the address of one of these as an attribute. */
static int density_key;
static char dense_mark, scattered_mark;

/* A predefined type never changes, and most programs exchange only one. */
static _Thread_local struct bj_datatype last_predefined;

static bool is_dense(const struct bj_datatype *type);

static struct contents read_envelope(MPI_Datatype handle)
{
    struct contents contents = {0};
    bj_mpi.Type_get_envelope(handle, &contents.integer_count, &contents.address_count, &contents.type_count,
                             &contents.combiner);
    return contents;
}

/* Those from MPI_Type_create_f90_* count too: like the named ones, they are made from no other type. */
static bool is_predefined(MPI_Datatype handle)
{
    struct contents contents = read_envelope(handle);
    return contents.combiner == MPI_COMBINER_NAMED || contents.combiner == MPI_COMBINER_F90_REAL ||
           contents.combiner == MPI_COMBINER_F90_COMPLEX || contents.combiner == MPI_COMBINER_F90_INTEGER;
}

static struct contents read_contents(MPI_Datatype handle)
{
    struct contents contents = read_envelope(handle);
    contents.integers = bj_allocate(contents.integer_count, sizeof(int));
    contents.addresses = bj_allocate(contents.address_count, sizeof(MPI_Aint));
    contents.types = bj_allocate(contents.type_count, sizeof(MPI_Datatype));
    bj_mpi.Type_get_contents(handle, contents.integer_count, contents.address_count, contents.type_count,
                             contents.integers, contents.addresses, contents.types);
    return contents;
}

static void free_contents(struct contents *contents)
{
    for (int i = 0; i < contents->type_count; i++) {
        bj_datatype_release(contents->types[i]);
    }
    free(contents->types);
    free(contents->addresses);
    free(contents->integers);
}

/* Leaves in `dense` only whether the data is as long as its span. */
static struct bj_datatype measure(MPI_Datatype handle)
{
    struct bj_datatype type = {.handle = handle};
    MPI_Count bytes = 0;
    MPI_Aint lower_bound = 0;
    MPI_Aint span = 0;
    bj_mpi.Type_size_x(handle, &bytes);
    bj_mpi.Type_get_extent(handle, &lower_bound, &type.extent);
    bj_mpi.Type_get_true_extent(handle, &type.first_byte, &span);
    type.bytes = (uint64_t)bytes;
    type.dense = bytes == span;
    return type;
}

static struct bj_datatype analyse(MPI_Datatype handle)
{
    struct bj_datatype type = measure(handle);
    type.dense = is_dense(&type);
    return type;
}

static struct segment segment_of(const struct contents *contents, int index, MPI_Aint extent)
{
    const int *integers = contents->integers;
    switch (contents->combiner) {
    case MPI_COMBINER_INDEXED:
        return (struct segment){integers[1 + index], integers[1 + integers[0] + index] * extent};
    case MPI_COMBINER_INDEXED_BLOCK:
        return (struct segment){integers[1], integers[2 + index] * extent};
    case MPI_COMBINER_HINDEXED_BLOCK:
        return (struct segment){integers[1], contents->addresses[index]};
    default:
        return (struct segment){integers[1 + index], contents->addresses[index]};
    }
}

/* For the combiners that list their segments: each must begin where the one before it ends. */
static bool segments_follow_on(const struct contents *contents, MPI_Aint first_byte)
{
    MPI_Aint end = first_byte;
    struct bj_datatype old = {0};
    for (int i = 0; i < contents->integers[0]; i++) {
        if (i < contents->type_count) {
            old = analyse(contents->types[i]);
        }
        struct segment segment = segment_of(contents, i, old.extent);
        if (segment.count == 0 || old.bytes == 0) {
            continue;
        }
        if (!bj_datatype_is_contiguous(&old, segment.count) || segment.displacement + old.first_byte != end) {
            return false;
        }
        end += segment.count * (MPI_Aint)old.bytes;
    }
    return true;
}

/* For the combiners that repeat one older type by a rule. Whatever is not known to keep order gets packed. */
static bool repeats_in_order(const struct contents *contents)
{
    const int *integers = contents->integers;
    struct bj_datatype old = analyse(contents->types[0]);
    switch (contents->combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
        return old.dense;
    case MPI_COMBINER_CONTIGUOUS:
        return bj_datatype_is_contiguous(&old, integers[0]);
    case MPI_COMBINER_SUBARRAY:
        return bj_datatype_is_contiguous(&old, INT64_MAX);
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR: {
        MPI_Aint stride = contents->combiner == MPI_COMBINER_VECTOR ? integers[2] * old.extent : contents->addresses[0];
        return bj_datatype_is_contiguous(&old, integers[1]) &&
               (integers[0] == 1 || stride == integers[1] * (MPI_Aint)old.bytes);
    }
    default:
        return false;
    }
}

static bool lists_segments(int combiner)
{
    return combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED ||
           combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK ||
           combiner == MPI_COMBINER_STRUCT;
}

/* A type as long as its span may still permute its bytes, or repeat some and skip others. Only its contents tell. */
static bool is_dense(const struct bj_datatype *type)
{
    if (!type->dense || type->bytes == 0 || is_predefined(type->handle)) {
        return type->dense;
    }
    struct contents contents = read_contents(type->handle);
    bool dense = lists_segments(contents.combiner) ? segments_follow_on(&contents, type->first_byte)
                                                   : contents.type_count == 1 && repeats_in_order(&contents);
    free_contents(&contents);
    return dense;
}

/* MPI has no query for this, but refuses to pack even nothing with a type that is not. */
static bool is_committed(MPI_Datatype handle)
{
    char nothing = 0;
    int position = 0;
    return bj_mpi.Pack(&nothing, 0, handle, &nothing, 0, &position, bj_mpi.private_self) == MPI_SUCCESS;
}

void bj_datatype_start(void)
{
    bj_mpi.Type_create_keyval(bj_mpi.type_null_copy, bj_mpi.type_null_delete, &density_key, NULL);
}

bool bj_datatype_describe(MPI_Datatype handle, struct bj_datatype *type)
{
    if (handle == BJ_NO_HANDLE || handle == bj_mpi.datatype_null) {
        return false;
    }
    if (handle == last_predefined.handle) {
        *type = last_predefined;
        return true;
    }
    *type = measure(handle);
    if (is_predefined(handle)) {
        last_predefined = *type;
        return true;
    }
    char *mark = NULL;
    int known = 0;
    bj_mpi.Type_get_attr(handle, density_key, &mark, &known);
    if (!known) {
        if (!is_committed(handle)) {
            return false;
        }
        mark = is_dense(type) ? &dense_mark : &scattered_mark;
        bj_mpi.Type_set_attr(handle, density_key, mark);
    }
    type->dense = mark == &dense_mark;
    return true;
}

bool bj_datatype_is_contiguous(const struct bj_datatype *type, int64_t count)
{
    return type->dense && (count <= 1 || type->extent == (MPI_Aint)type->bytes);
}

uint64_t bj_datatype_bytes(const struct bj_datatype *type, int count)
{
    uint64_t bytes = 0;
    return __builtin_mul_overflow(type->bytes, count, &bytes) ? UINT64_MAX : bytes;
}

/* Resizing to the same bounds makes a copy. MPI_Type_dup would run the program's attribute callbacks as well. */
MPI_Datatype bj_datatype_retain(MPI_Datatype handle)
{
    if (is_predefined(handle)) {
        return handle;
    }
    MPI_Aint lower_bound = 0;
    MPI_Aint extent = 0;
    MPI_Datatype copy = BJ_NO_HANDLE;
    bj_mpi.Type_get_extent(handle, &lower_bound, &extent);
    bj_mpi.Type_create_resized(handle, lower_bound, extent, &copy);
    bj_mpi.Type_commit(&copy);
    return copy;
}

void bj_datatype_release(MPI_Datatype handle)
{
    if (!is_predefined(handle)) {
        bj_mpi.Type_free(&handle);
    }
}
