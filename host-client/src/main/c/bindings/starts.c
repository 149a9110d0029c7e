/* The calls that start and free persistent requests, in C and Fortran. Most such requests are none of ours. */
#include "bindings/entry.h"
#include "offload/persistent.h"

struct start {
    struct bj_handles requests;
    bool is_startall;
    int spelling;
};

BJ_AS_IN_MPI(Start);
BJ_AS_IN_MPI(Startall);
BJ_AS_IN_MPI(Request_free);

static int pass_on(const void *context)
{
    const struct start *start = context;
    struct bj_handles requests = start->requests;
    int status = MPI_SUCCESS;
    bool came_back = bj_passing_on;
    bj_passing_on = true;
    if (!requests.in_fortran) {
        status =
            start->is_startall ? BJ_NEXT(Startall)(requests.count, requests.array) : BJ_NEXT(Start)(requests.array);
    } else if (start->is_startall) {
        BJ_NEXT_FORTRAN(startall, STARTALL, start->spelling)(&requests.count, requests.array, &status);
    } else {
        BJ_NEXT_FORTRAN(start, START, start->spelling)(requests.array, &status);
    }
    bj_passing_on = came_back;
    return status;
}

static struct start part_of(struct start start, int first, int end)
{
    start.requests.array = (char *)start.requests.array + first * bj_handles_bytes_each(start.requests);
    start.requests.count = end - first;
    return start;
}

/* The requests between ours go on together, and all keep their order. */
static int start_all(struct start start)
{
    int count = bj_persistent_requests > 0 && !bj_passing_on ? bj_handles_count(start.requests) : 0;
    int status = MPI_SUCCESS;
    int first = 0;
    for (int i = 0; i < count && status == MPI_SUCCESS; i++) {
        struct bj_persistent *persistent = bj_persistent_find(bj_handles_get(start.requests, i));
        if (persistent != NULL) {
            struct start others = part_of(start, first, i);
            struct start own = part_of(start, i, i + 1);
            status = i > first ? pass_on(&others) : MPI_SUCCESS;
            status = status == MPI_SUCCESS ? bj_persistent_start(persistent, pass_on, &own) : status;
            first = i + 1;
        }
    }
    if (first == 0) {
        return pass_on(&start);
    }
    struct start rest = part_of(start, first, count);
    return status == MPI_SUCCESS && first < count ? pass_on(&rest) : status;
}

static void forget(struct bj_handles request)
{
    if (bj_persistent_requests > 0 && request.array != NULL) {
        struct bj_persistent *persistent = bj_persistent_find(bj_handles_get(request, 0));
        if (persistent != NULL) {
            bj_persistent_free(persistent);
        }
    }
}

int bj_entry_MPI_Start(MPI_Request *request)
{
    return bj_persistent_requests == 0 ? BJ_NEXT(Start)(request)
                                       : start_all((struct start){{request, 1, false}, false, 0});
}

int bj_entry_MPI_Startall(int count, MPI_Request *requests)
{
    return bj_persistent_requests == 0 ? BJ_NEXT(Startall)(count, requests)
                                       : start_all((struct start){{requests, count, false}, true, 0});
}

int bj_entry_MPI_Request_free(MPI_Request *request)
{
    forget((struct bj_handles){request, 1, false});
    return BJ_NEXT(Request_free)(request);
}

static void fortran_start(int spelling, void *request, MPI_Fint *ierror)
{
    bj_fortran_report(start_all((struct start){{request, 1, true}, false, spelling}), ierror);
}
BJ_FORTRAN(start, START, (void *request, void *ierror), (request, ierror))

static void fortran_startall(int spelling, const MPI_Fint *count, void *requests, MPI_Fint *ierror)
{
    bj_fortran_report(start_all((struct start){{requests, *count, true}, true, spelling}), ierror);
}
BJ_FORTRAN(startall, STARTALL, (void *count, void *requests, void *ierror), (count, requests, ierror))

static void fortran_request_free(int spelling, void *request, void *ierror)
{
    forget((struct bj_handles){request, 1, true});
    BJ_NEXT_FORTRAN(request_free, REQUEST_FREE, spelling)(request, ierror);
}
BJ_FORTRAN(request_free, REQUEST_FREE, (void *request, void *ierror), (request, ierror))
