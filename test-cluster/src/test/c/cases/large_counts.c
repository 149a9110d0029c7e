/* MPI 4's calls and datatypes with large counts, where the MPI has them. */
#include "exchange.h"

#if MPI_VERSION >= 4 && defined(MPICH_NAME)

static void all_six_calls_take_large_counts(void)
{
    for (enum call call = 0; call < CALLS; call++) {
        struct exchange exchange =
            exchange_even(MPI_COMM_WORLD, call, 3000, layout_vector(2, 1, 1 + call % 2, layout_int()));
        exchange.has_large_counts = true;
        exchange_run(&exchange);
    }
}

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

const struct test_case LARGE_COUNTS_CASES[] = {
    CASE(all_six_calls_take_large_counts),
    CASE(types_made_with_large_counts_work),
    {0},
};

#else

const struct test_case LARGE_COUNTS_CASES[] = {{0}};

#endif
