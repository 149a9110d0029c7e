/* The calls that look at requests without ending them, in C and Fortran. They may not write to the program's handles.
 */
#include "bindings/entry.h"
#include "offload/offload.h"
#include "offload/persistent.h"

#include <stdlib.h>

/* Polls, and returns what to pass on in place of the program's array. */
static void *begin_peek(struct bj_handles handles)
{
    if (bj_offload_needs_polls()) {
        bj_offload_poll();
    }
    if (bj_persistent_stand_ins == 0 || bj_handles_count(handles) <= 0) {
        return handles.array;
    }
    struct bj_handles copy = handles;
    copy.array = bj_allocate(handles.count, bj_handles_bytes_each(handles));
    for (int i = 0; i < handles.count; i++) {
        bj_handles_set(copy, i, bj_persistent_stand_in_for(bj_handles_get(handles, i)));
    }
    return copy.array;
}

static void end_peek(const void *array, void *passed)
{
    if (passed != array) {
        free(passed);
    }
}

BJ_AS_IN_MPI(Request_get_status);
int bj_entry_MPI_Request_get_status(MPI_Request request, int *done, MPI_Status *status)
{
    MPI_Request *passed = begin_peek((struct bj_handles){&request, 1, false});
    int result = BJ_NEXT(Request_get_status)(*passed, done, status);
    end_peek(&request, passed);
    return result;
}

static void fortran_request_get_status(int spelling, void *request, void *done, void *status, void *ierror)
{
    void *passed = begin_peek((struct bj_handles){request, 1, true});
    BJ_NEXT_FORTRAN(request_get_status, REQUEST_GET_STATUS, spelling)(passed, done, status, ierror);
    end_peek(request, passed);
}
BJ_FORTRAN(request_get_status, REQUEST_GET_STATUS, (void *request, void *done, void *status, void *ierror),
           (request, done, status, ierror))

/* clang-format off */

/* Those of MPI 4.1, with so many outputs. */
#define PEEK(Name, name, NAME, outputs) \
    int bj_entry_MPI_##Name(int count, void *requests BJ_WORDS_##outputs(void *)) \
    { \
        void *passed = begin_peek((struct bj_handles){requests, count, false}); \
        int result = BJ_NEXT(Name)(count, passed BJ_WORDS_##outputs()); \
        end_peek(requests, passed); \
        return result; \
    } \
    static void fortran_##name(int spelling, MPI_Fint *count, void *requests BJ_WORDS_##outputs(void *), void *ierror) \
    { \
        void *passed = begin_peek((struct bj_handles){requests, *count, true}); \
        BJ_NEXT_FORTRAN(name, NAME, spelling)(count, passed BJ_WORDS_##outputs(), ierror); \
        end_peek(requests, passed); \
    } \
    BJ_FORTRAN(name, NAME, (void *count, void *requests BJ_WORDS_##outputs(void *), void *ierror), \
               (count, requests BJ_WORDS_##outputs(), ierror))

PEEK(Request_get_status_all, request_get_status_all, REQUEST_GET_STATUS_ALL, 2)
PEEK(Request_get_status_any, request_get_status_any, REQUEST_GET_STATUS_ANY, 3)
PEEK(Request_get_status_some, request_get_status_some, REQUEST_GET_STATUS_SOME, 3)
/* clang-format on */
