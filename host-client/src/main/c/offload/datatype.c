#include "offload/datatype.h"

#include "base.h"

#include <stdlib.h>

/* How many of each argument a derived type was made from. */
struct envelope {
    int combiner;
    MPI_Count integers;
    MPI_Count addresses;
    MPI_Count large_counts;
    MPI_Count types;
};

/* Those arguments, as MPI_Type_get_contents documents them for each combiner. */
struct contents {
    int combiner;
    MPI_Count *numbers; /* the integers, addresses and large counts, in that order */
    MPI_Count type_count;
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
static BJ_THREAD_LOCAL struct bj_datatype last_predefined;

static bool is_dense(const struct bj_datatype *type);

static struct envelope read_envelope(MPI_Datatype handle)
{
    struct envelope envelope = {0};
    if (bj_mpi.Type_get_envelope_c != NULL) {
        bj_mpi.Type_get_envelope_c(handle, &envelope.integers, &envelope.addresses, &envelope.large_counts,
                                   &envelope.types, &envelope.combiner);
        return envelope;
    }
    int integers = 0;
    int addresses = 0;
    int types = 0;
    bj_mpi.Type_get_envelope(handle, &integers, &addresses, &types, &envelope.combiner);
    return (struct envelope){envelope.combiner, integers, addresses, 0, types};
}

/* Those from MPI_Type_create_f90_* count too: like the named ones, they are made from no other type. */
static bool is_predefined(MPI_Datatype handle)
{
    int combiner = read_envelope(handle).combiner;
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

/* A constructor with large counts has its numbers in the same order as one without. */
static struct contents read_contents(MPI_Datatype handle)
{
    struct envelope counts = read_envelope(handle);
    int *integers = bj_allocate(counts.integers, sizeof(int));
    MPI_Aint *addresses = bj_allocate(counts.addresses, sizeof(MPI_Aint));
    MPI_Count *numbers = bj_allocate(counts.integers + counts.addresses + counts.large_counts + 1, sizeof(MPI_Count));
    MPI_Datatype *types = bj_allocate(counts.types, sizeof(MPI_Datatype));
    if (counts.large_counts > 0) {
        bj_mpi.Type_get_contents_c(handle, counts.integers, counts.addresses, counts.large_counts, counts.types,
                                   integers, addresses, numbers + counts.integers + counts.addresses, types);
    } else {
        bj_mpi.Type_get_contents(handle, (int)counts.integers, (int)counts.addresses, (int)counts.types, integers,
                                 addresses, types);
    }
    for (MPI_Count i = 0; i < counts.integers + counts.addresses; i++) {
        numbers[i] = i < counts.integers ? integers[i] : addresses[i - counts.integers];
    }
    free(addresses);
    free(integers);
    return (struct contents){counts.combiner, numbers, counts.types, types};
}

static void free_contents(struct contents *contents)
{
    for (MPI_Count i = 0; i < contents->type_count; i++) {
        bj_datatype_release(contents->types[i]);
    }
    free(contents->types);
    free(contents->numbers);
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

static struct segment segment_of(const struct contents *contents, MPI_Count index, MPI_Aint extent)
{
    const MPI_Count *numbers = contents->numbers;
    int combiner = contents->combiner;
    MPI_Aint unit = combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_INDEXED_BLOCK ? extent : 1;
    if (combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK) {
        return (struct segment){numbers[1], numbers[2 + index] * unit};
    }
    return (struct segment){numbers[1 + index], numbers[1 + numbers[0] + index] * unit};
}

/* For the combiners that list their segments: each must begin where the one before it ends. */
static bool segments_follow_on(const struct contents *contents, MPI_Aint first_byte)
{
    MPI_Aint end = first_byte;
    struct bj_datatype old = {0};
    for (MPI_Count i = 0; i < contents->numbers[0]; i++) {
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
    const MPI_Count *numbers = contents->numbers;
    struct bj_datatype old = analyse(contents->types[0]);
    switch (contents->combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
        return old.dense;
    case MPI_COMBINER_CONTIGUOUS:
        return bj_datatype_is_contiguous(&old, numbers[0]);
    case MPI_COMBINER_SUBARRAY:
        return bj_datatype_is_contiguous(&old, INT64_MAX);
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR: {
        MPI_Aint stride = numbers[2] * (contents->combiner == MPI_COMBINER_VECTOR ? old.extent : 1);
        return bj_datatype_is_contiguous(&old, numbers[1]) &&
               (numbers[0] == 1 || stride == numbers[1] * (MPI_Aint)old.bytes);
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

uint64_t bj_datatype_bytes(const struct bj_datatype *type, int64_t count)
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
