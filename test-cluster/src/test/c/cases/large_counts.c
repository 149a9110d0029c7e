/* MPI 4's calls with large counts, and its datatypes where the MPI has them. */
#include "exchange.h"

static void every_call_takes_large_counts(void)
{
    for (enum call call = 0; call < CALLS; call++) {
        struct exchange exchange =
            exchange_even(MPI_COMM_WORLD, call, 3000, layout_vector(2, 1, 1 + (int)call % 2, layout_int()));
        exchange.has_large_counts = true;
        exchange_run(&exchange);
        if (!call_blocks(call)) {
            exchange_init(&exchange);
            exchange_run(&exchange);
            exchange_free(&exchange);
        }
    }
}

#if MPI_VERSION >= 4

static void run_with(struct layout layout, MPI_Datatype type)
{
    MPI_Type_commit(&type);
    layout.type = type;
    struct exchange exchange = exchange_even(MPI_COMM_WORLD, IALLTOALL, 100, &layout);
    exchange_run(&exchange);
    MPI_Type_free(&type);
}

static void types_made_with_large_counts_work(void)
{
    MPI_Datatype type;
    MPI_Type_contiguous_c(6, MPI_INT, &type);
    run_with(*layout_contiguous(6, layout_int()), type);
    MPI_Type_vector_c(3, 2, 4, MPI_INT, &type);
    run_with(*layout_vector(3, 2, 4, layout_int()), type);
    MPI_Type_indexed_c(2, (MPI_Count[]){2, 4}, (MPI_Count[]){0, 2}, MPI_INT, &type);
    run_with(*layout_contiguous(6, layout_int()), type);
}

#endif

const struct test_case LARGE_COUNTS_CASES[] = {
    CASE(every_call_takes_large_counts),
#if MPI_VERSION >= 4
    CASE(types_made_with_large_counts_work),
#endif
    {0},
};
