/* The collectives' entry points in C, which C++ and mpi4py use too. */
#include "bindings/entry.h"
#include "offload/offload.h"
#include "offload/persistent.h"
#include "offload/stopwatch.h"

/* clang-format off */
#define PARAMETER(type, side, field) type side##_##field,
#define ARGUMENTS(COLLECTIVE, FORM) BJ_PARAMETERS_##COLLECTIVE(FORM, BJ_ARGUMENT, , ) comm
#define FIELDS(COLLECTIVE, FORM, Count) \
    .collective = BLUEJAY_##COLLECTIVE, .form = BJ_FORM_##FORM, .has_large_counts = sizeof(Count) > sizeof(int), \
    .caller = __builtin_return_address(0), BJ_PARAMETERS_##COLLECTIVE(FORM, BJ_FIELD, , ) .comm = comm

#define ENTRY_POINT(Name, COLLECTIVE, FORM, IF_REQUEST, Count, Offset) \
    int bj_entry_MPI_##Name(BJ_PARAMETERS_##COLLECTIVE(FORM, PARAMETER, Count, Offset) MPI_Comm comm \
                            IF_REQUEST(, MPI_Request *request)) \
    { \
        struct bj_call call = {FIELDS(COLLECTIVE, FORM, Count), IF_REQUEST(.request = request)}; \
        int status = MPI_SUCCESS; \
        if (bj_passing_on || !bj_offload_try(&call, &status)) { \
            status = BJ_NEXT(Name)(ARGUMENTS(COLLECTIVE, FORM) IF_REQUEST(, request)); \
        } \
        if (call.stopwatch != NULL) { \
            bj_stopwatch_on_return(call.stopwatch, status, call.request); \
        } \
        return status; \
    }
#define ENTRY_POINTS(Name, name, NAME, COLLECTIVE, FORM, IF_REQUEST) \
    BJ_AS_IN_MPI(Name); \
    ENTRY_POINT(Name, COLLECTIVE, FORM, IF_REQUEST, int, int) \
    ENTRY_POINT(Name##_c, COLLECTIVE, FORM, IF_REQUEST, MPI_Count, MPI_Aint)

#define INIT(symbol, COLLECTIVE, FORM, Count, Offset) \
    int bj_entry_##symbol(BJ_PARAMETERS_##COLLECTIVE(FORM, PARAMETER, Count, Offset) MPI_Comm comm, MPI_Info info, \
                          MPI_Request *request) \
    { \
        bool came_back = bj_passing_on; \
        bj_passing_on = true; \
        int status = BJ_NEXT_OF(symbol)(ARGUMENTS(COLLECTIVE, FORM), info, request); \
        bj_passing_on = came_back; \
        if (status == MPI_SUCCESS && !came_back) { \
            bj_persistent_add(&(struct bj_call){FIELDS(COLLECTIVE, FORM, Count)}, *request); \
        } \
        return status; \
    }
#define INITS(Name, name, NAME, COLLECTIVE, FORM) \
    INIT(MPI_##Name, COLLECTIVE, FORM, int, int) \
    INIT(MPIX_##Name, COLLECTIVE, FORM, int, int) \
    INIT(MPI_##Name##_c, COLLECTIVE, FORM, MPI_Count, MPI_Aint)
/* clang-format on */
BJ_COLLECTIVES(ENTRY_POINTS)
BJ_PERSISTENT_COLLECTIVES(INITS)
