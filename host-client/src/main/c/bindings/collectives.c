/* The collectives' entry points in C, which C++ and mpi4py use too. */
#include "bindings/entry.h"
#include "offload/offload.h"
#include "offload/stopwatch.h"

/* clang-format off */
#define PARAMETER(type, side, field) type side##_##field,
#define ENTRY_POINT(Name, FORM, IF_REQUEST, Count, Offset) \
    int bj_entry_MPI_##Name(BJ_PARAMETERS_##FORM(PARAMETER, Count, Offset) MPI_Comm comm \
                            IF_REQUEST(, MPI_Request *request)) \
    { \
        struct bj_call call = { \
            .form = BJ_FORM_##FORM, .has_large_counts = sizeof(Count) > sizeof(int), \
            .caller = __builtin_return_address(0), \
            BJ_PARAMETERS_##FORM(BJ_FIELD, , ) .comm = comm, IF_REQUEST(.request = request)}; \
        int status = MPI_SUCCESS; \
        if (bj_passing_on || !bj_offload_try_alltoall(&call, &status)) { \
            status = BJ_NEXT(Name)(BJ_PARAMETERS_##FORM(BJ_ARGUMENT, , ) comm IF_REQUEST(, request)); \
        } \
        if (call.stopwatch != NULL) { \
            bj_stopwatch_on_return(call.stopwatch, status, call.request); \
        } \
        return status; \
    }
#define ENTRY_POINTS(Name, name, NAME, FORM, IF_REQUEST) \
    BJ_AS_IN_MPI(Name); \
    ENTRY_POINT(Name, FORM, IF_REQUEST, int, int) \
    ENTRY_POINT(Name##_c, FORM, IF_REQUEST, MPI_Count, MPI_Aint)
/* clang-format on */
BJ_COLLECTIVES(ENTRY_POINTS)
