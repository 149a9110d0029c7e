#include "offload/datatype.h"

#include "base.h"
#include "hostmpi/hostmpi.h"

#include <stdlib.h>

/* The arguments that a derived type was made from, laid out as MPI_Type_get_contents documents for each combiner. */
struct recipe {
    int combiner;
    int integer_count;
    int address_count;
    int type_count;
    int *integers;
    MPI_Aint *addresses;
    MPI_Datatype *types;
};

/* So many elements of an older type, back to back. */
struct piece {
    int64_t count;
    MPI_Aint displacement;
};

static MPI_Comm quiet_comm;

/* A derived type is analysed once, and then carries the address of one of these as an attribute. */
static int verdict_key;
static char verdict_dense, verdict_scattered;

/* A predefined type never changes, and most programs exchange only one. */
static _Thread_local struct bj_datatype last_predefined;

static bool is_dense(const struct bj_datatype *type);

static struct recipe read_envelope(MPI_Datatype handle)
{
    struct recipe recipe = {0};
    bj_mpi.Type_get_envelope(handle, &recipe.integer_count, &recipe.address_count, &recipe.type_count,
                             &recipe.combiner);
    return recipe;
}

/* Those from MPI_Type_create_f90_* count too: like the named ones, they are made from no other type. */
static bool is_predefined(MPI_Datatype handle)
{
    struct recipe recipe = read_envelope(handle);
    return recipe.combiner == MPI_COMBINER_NAMED || recipe.combiner == MPI_COMBINER_F90_REAL ||
           recipe.combiner == MPI_COMBINER_F90_COMPLEX || recipe.combiner == MPI_COMBINER_F90_INTEGER;
}

static struct recipe read_recipe(MPI_Datatype handle)
{
    struct recipe recipe = read_envelope(handle);
    recipe.integers = bj_allocate(recipe.integer_count, sizeof(int));
    recipe.addresses = bj_allocate(recipe.address_count, sizeof(MPI_Aint));
    recipe.types = bj_allocate(recipe.type_count, sizeof(MPI_Datatype));
    bj_mpi.Type_get_contents(handle, recipe.integer_count, recipe.address_count, recipe.type_count, recipe.integers,
                             recipe.addresses, recipe.types);
    return recipe;
}

static void free_recipe(struct recipe *recipe)
{
    for (int i = 0; i < recipe->type_count; i++) {
        bj_datatype_release(recipe->types[i]);
    }
    free(recipe->types);
    free(recipe->addresses);
    free(recipe->integers);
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

static struct piece piece_of(const struct recipe *recipe, int index, MPI_Aint extent)
{
    const int *integers = recipe->integers;
    switch (recipe->combiner) {
    case MPI_COMBINER_INDEXED:
        return (struct piece){integers[1 + index], integers[1 + integers[0] + index] * extent};
    case MPI_COMBINER_INDEXED_BLOCK:
        return (struct piece){integers[1], integers[2 + index] * extent};
    case MPI_COMBINER_HINDEXED_BLOCK:
        return (struct piece){integers[1], recipe->addresses[index]};
    default:
        return (struct piece){integers[1 + index], recipe->addresses[index]};
    }
}

/* For the combiners that list their pieces: each must begin where the one before it ends. */
static bool pieces_follow_on(const struct recipe *recipe, MPI_Aint first_byte)
{
    MPI_Aint end = first_byte;
    struct bj_datatype old = {0};
    for (int i = 0; i < recipe->integers[0]; i++) {
        if (i < recipe->type_count) {
            old = analyse(recipe->types[i]);
        }
        struct piece piece = piece_of(recipe, i, old.extent);
        if (piece.count == 0 || old.bytes == 0) {
            continue;
        }
        if (!bj_datatype_is_contiguous(&old, piece.count) || piece.displacement + old.first_byte != end) {
            return false;
        }
        end += piece.count * (MPI_Aint)old.bytes;
    }
    return true;
}

/* For the combiners that repeat one older type by a rule. Whatever is not known to keep order gets packed. */
static bool repeats_in_order(const struct recipe *recipe)
{
    const int *integers = recipe->integers;
    struct bj_datatype old = analyse(recipe->types[0]);
    switch (recipe->combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
        return old.dense;
    case MPI_COMBINER_CONTIGUOUS:
        return bj_datatype_is_contiguous(&old, integers[0]);
    case MPI_COMBINER_SUBARRAY:
        return bj_datatype_is_contiguous(&old, INT64_MAX);
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR: {
        MPI_Aint stride = recipe->combiner == MPI_COMBINER_VECTOR ? integers[2] * old.extent : recipe->addresses[0];
        return bj_datatype_is_contiguous(&old, integers[1]) &&
               (integers[0] == 1 || stride == integers[1] * (MPI_Aint)old.bytes);
    }
    default:
        return false;
    }
}

static bool lists_pieces(int combiner)
{
    return combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED ||
           combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK ||
           combiner == MPI_COMBINER_STRUCT;
}

/* A type as long as its span may still permute its bytes, or repeat some and skip others. Only its recipe tells. */
static bool is_dense(const struct bj_datatype *type)
{
    if (!type->dense || type->bytes == 0 || is_predefined(type->handle)) {
        return type->dense;
    }
    struct recipe recipe = read_recipe(type->handle);
    bool dense = lists_pieces(recipe.combiner) ? pieces_follow_on(&recipe, type->first_byte)
                                               : recipe.type_count == 1 && repeats_in_order(&recipe);
    free_recipe(&recipe);
    return dense;
}

/* MPI has no query for this, but refuses to pack even nothing with a type that is not. */
static bool is_committed(MPI_Datatype handle)
{
    char nothing = 0;
    int position = 0;
    return bj_mpi.Pack(&nothing, 0, handle, &nothing, 0, &position, quiet_comm) == MPI_SUCCESS;
}

void bj_datatype_start(MPI_Comm quiet)
{
    quiet_comm = quiet;
    bj_mpi.Type_create_keyval(bj_mpi.type_null_copy, bj_mpi.type_null_delete, &verdict_key, NULL);
}

bool bj_datatype_describe(MPI_Datatype handle, struct bj_datatype *type)
{
    if (handle == NULL || handle == bj_mpi.datatype_null) {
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
    char *verdict = NULL;
    int known = 0;
    bj_mpi.Type_get_attr(handle, verdict_key, &verdict, &known);
    if (!known) {
        if (!is_committed(handle)) {
            return false;
        }
        verdict = is_dense(type) ? &verdict_dense : &verdict_scattered;
        bj_mpi.Type_set_attr(handle, verdict_key, verdict);
    }
    type->dense = verdict == &verdict_dense;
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
    MPI_Datatype copy = NULL;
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
