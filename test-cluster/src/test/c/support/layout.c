#include "layout.h"

#include "check.h"

#include <stdlib.h>
#include <sys/param.h>

struct entry {
    struct layout layout;
    bool owns_type;
    struct entry *next;
};

static _Thread_local struct entry *entries;

static struct layout *create(MPI_Datatype type, bool derived)
{
    struct entry *entry = malloc(sizeof *entry);
    REQUIRE(entry != NULL);
    if (derived) {
        MPI_Type_commit(&type);
    }
    *entry = (struct entry){.layout.type = type, .owns_type = derived, .next = entries};
    entries = entry;
    return &entry->layout;
}

static void add_run(struct layout *layout, ptrdiff_t offset, size_t bytes)
{
    REQUIRE(layout->runs < LAYOUT_RUNS);
    layout->run[layout->runs++] = (struct run){offset, bytes};
    layout->bytes += bytes;
}

static void add_element(struct layout *layout, const struct layout *element, ptrdiff_t offset)
{
    ptrdiff_t lower = offset + element->lower_bound;
    ptrdiff_t upper = lower + element->extent;
    if (layout->runs > 0) {
        upper = MAX(upper, layout->lower_bound + layout->extent);
        lower = MIN(lower, layout->lower_bound);
    }
    layout->lower_bound = lower;
    layout->extent = upper - lower;
    for (int i = 0; i < element->runs; i++) {
        add_run(layout, offset + element->run[i].offset, element->run[i].bytes);
    }
}

const struct layout *layout_basic(MPI_Datatype type, size_t bytes)
{
    struct layout *layout = create(type, false);
    add_run(layout, 0, bytes);
    layout->extent = (ptrdiff_t)bytes;
    return layout;
}

const struct layout *layout_int(void)
{
    return layout_basic(MPI_INT, sizeof(int));
}

const struct layout *layout_pair(MPI_Datatype type, size_t value_bytes, size_t int_offset, size_t extent)
{
    struct layout *layout = create(type, false);
    add_run(layout, 0, value_bytes);
    add_run(layout, (ptrdiff_t)int_offset, sizeof(int));
    layout->extent = (ptrdiff_t)extent;
    return layout;
}

const struct layout *layout_contiguous(int count, const struct layout *element)
{
    MPI_Datatype type;
    MPI_Type_contiguous(count, element->type, &type);
    struct layout *layout = create(type, true);
    for (int i = 0; i < count; i++) {
        add_element(layout, element, i * element->extent);
    }
    return layout;
}

const struct layout *layout_vector(int count, int length, int stride, const struct layout *element)
{
    MPI_Datatype type;
    MPI_Type_vector(count, length, stride, element->type, &type);
    struct layout *layout = create(type, true);
    for (int i = 0; i < count * length; i++) {
        add_element(layout, element, (i / length * stride + i % length) * element->extent);
    }
    return layout;
}

const struct layout *layout_indexed(int count, const int *indices, const struct layout *element)
{
    MPI_Datatype type;
    MPI_Type_create_indexed_block(count, 1, indices, element->type, &type);
    struct layout *layout = create(type, true);
    for (int i = 0; i < count; i++) {
        add_element(layout, element, indices[i] * element->extent);
    }
    return layout;
}

const struct layout *layout_struct(int count, const MPI_Aint *offsets, const struct layout *element)
{
    int lengths[LAYOUT_RUNS];
    MPI_Datatype members[LAYOUT_RUNS];
    for (int i = 0; i < LAYOUT_RUNS; i++) {
        lengths[i] = 1;
        members[i] = element->type;
    }
    MPI_Datatype type;
    MPI_Type_create_struct(count, lengths, offsets, members, &type);
    struct layout *layout = create(type, true);
    for (int i = 0; i < count; i++) {
        add_element(layout, element, offsets[i]);
    }
    return layout;
}

const struct layout *layout_subarray(const int whole[2], const int part[2], const int start[2],
                                     const struct layout *element)
{
    MPI_Datatype type;
    MPI_Type_create_subarray(2, whole, part, start, MPI_ORDER_C, element->type, &type);
    struct layout *layout = create(type, true);
    for (int i = 0; i < part[0] * part[1]; i++) {
        int row = start[0] + i / part[1];
        int column = start[1] + i % part[1];
        add_element(layout, element, (row * whole[1] + column) * element->extent);
    }
    layout->lower_bound = 0;
    layout->extent = element->extent * whole[0] * whole[1];
    return layout;
}

const struct layout *layout_resized(const struct layout *element, ptrdiff_t extent)
{
    MPI_Datatype type;
    MPI_Type_create_resized(element->type, element->lower_bound, extent, &type);
    struct layout *layout = create(type, true);
    add_element(layout, element, 0);
    layout->extent = extent;
    return layout;
}

void layouts_free_types(void)
{
    for (struct entry *entry = entries; entry != NULL; entry = entry->next) {
        if (entry->owns_type) {
            MPI_Type_free(&entry->layout.type);
            entry->owns_type = false;
        }
    }
}

void layouts_free(void)
{
    layouts_free_types();
    while (entries != NULL) {
        struct entry *next = entries->next;
        free(entries);
        entries = next;
    }
}
