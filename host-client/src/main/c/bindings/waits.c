/*
 * The wait and test calls, in C and Fortran. Where MPI runs no poll of ours, each test polls first, and a wait is a
 * loop of tests for as long as there is something to poll for. Those that name a timed request are timed, and
 * a persistent request that is offloaded is replaced by its stand-in.
 */
#include "bindings/entry.h"
#include "offload/offload.h"
#include "offload/persistent.h"
#include "offload/stopwatch.h"

enum form {
    ONE,
    ALL,
    ANY,
    SOME,
};

/* A wait's arguments. The test of the same form has them too. */
struct call {
    enum form form;
    int (*pass_on)(const struct call *call, int *done); /* as a test, or as a wait if `done` is NULL */
    int spelling;
    int count;
    void *requests;
    int *which; /* the index, or how many */
    int *indices;
    void *statuses;
};

static int pass_on_fortran(const struct call *call, int *done);

BJ_AS_IN_MPI(Wait);
BJ_AS_IN_MPI(Waitall);
BJ_AS_IN_MPI(Waitany);
BJ_AS_IN_MPI(Waitsome);
BJ_AS_IN_MPI(Test);
BJ_AS_IN_MPI(Testall);
BJ_AS_IN_MPI(Testany);
BJ_AS_IN_MPI(Testsome);

#if !BJ_HOSTMPI_POLLS
static int wait_as_one_of_all(MPI_Request *request, MPI_Status *status)
{
    int ended = 0;
    int code = MPI_SUCCESS;
    while ((code = BJ_NEXT(Testsome)(1, request, &ended, &(int){0}, status)) == MPI_SUCCESS && ended == 0) {
        bj_offload_poll();
    }
    bool is_inactive = code == MPI_SUCCESS && ended == MPI_UNDEFINED;
    return is_inactive ? BJ_NEXT(Waitall)(1, request, status) : code;
}

/* MPICH's MPI_Testall fails as soon as a persistent collective is complete, though its MPI_Waitall does not. */
static int wait_for_each(const struct call *call)
{
    MPI_Request *requests = call->requests;
    MPI_Status *statuses = call->pass_on == pass_on_fortran ? bj_hostmpi_statuses_f2c(call->statuses) : call->statuses;
    bool has_statuses = statuses != MPI_STATUSES_IGNORE;
    bj_offload_poll();
    for (int i = 0; i < call->count; i++) {
        int code = wait_as_one_of_all(&requests[i], has_statuses ? &statuses[i] : statuses);
        if (code != MPI_SUCCESS) {
            for (int other = 0; has_statuses && statuses != NULL && other < call->count; other++) {
                if (other != i) {
                    statuses[other].MPI_ERROR = other < i ? MPI_SUCCESS : MPI_ERR_PENDING;
                }
            }
            return code;
        }
    }
    return MPI_SUCCESS;
}
#endif

/* MPICH's MPI_Test advances all traffic even for a request that has ended. Its MPI_Wait and MPI_Testany do not. */
static inline int test_for_wait(const struct call *call, int *ended)
{
    struct call test = *call;
    int index = 0;
    if (call->form == ONE) {
        test.form = ANY;
        test.which = &index;
    }
    return test.pass_on(&test, ended);
}

static inline int poll_and_pass_on(const struct call *call, int *done)
{
#if !BJ_HOSTMPI_POLLS
    if (call->form == ALL && done == NULL && call->count > 0 && bj_offload_needs_polls()) {
        return wait_for_each(call);
    }
#endif
    while (bj_offload_needs_polls()) {
        bj_offload_poll();
        int ended = 0;
        int status = done != NULL ? call->pass_on(call, done) : test_for_wait(call, &ended);
        if (done != NULL || ended || status != MPI_SUCCESS) {
            return status;
        }
    }
    return call->pass_on(call, done);
}

static struct bj_endings endings_of(const struct call *call, const int *done)
{
    if (call->form == ONE || call->form == ALL) {
        return (struct bj_endings){.all = done == NULL || *done};
    }
    return call->form == ANY ? (struct bj_endings){.count = 1, .indices = call->which}
                             : (struct bj_endings){.count = *call->which, .indices = call->indices};
}

static inline int test(const struct call *call, int *done)
{
    if (bj_stopwatches_running == 0 && bj_persistent_stand_ins == 0) {
        return poll_and_pass_on(call, done);
    }
    struct bj_timed_wait wait = {.requests = {call->requests, call->count, call->pass_on == pass_on_fortran}};
    struct bj_persistent *replaced = bj_persistent_stand_ins > 0 ? bj_persistent_put_stand_ins(wait.requests) : NULL;
    bj_stopwatch_enter_wait(&wait);
    int status = poll_and_pass_on(call, done);
    bj_stopwatch_leave_wait(&wait, status == MPI_SUCCESS ? endings_of(call, done) : (struct bj_endings){0});
    bj_persistent_put_back(wait.requests, replaced);
    return status;
}

static inline int await(const struct call *call)
{
    return test(call, NULL);
}

static int pass_on_c(const struct call *c, int *done)
{
    switch (c->form) {
    case ONE:
        return done != NULL ? BJ_NEXT(Test)(c->requests, done, c->statuses) : BJ_NEXT(Wait)(c->requests, c->statuses);
    case ALL:
        return done != NULL ? BJ_NEXT(Testall)(c->count, c->requests, done, c->statuses)
                            : BJ_NEXT(Waitall)(c->count, c->requests, c->statuses);
    case ANY:
        return done != NULL ? BJ_NEXT(Testany)(c->count, c->requests, c->which, done, c->statuses)
                            : BJ_NEXT(Waitany)(c->count, c->requests, c->which, c->statuses);
    default:
        if (done == NULL) {
            return BJ_NEXT(Waitsome)(c->count, c->requests, c->which, c->indices, c->statuses);
        }
        int status = BJ_NEXT(Testsome)(c->count, c->requests, c->which, c->indices, c->statuses);
        *done = status != MPI_SUCCESS || *c->which != 0;
        return status;
    }
}

static int wait_in_fortran(const struct call *c)
{
    int status = MPI_SUCCESS;
    switch (c->form) {
    case ONE:
        BJ_NEXT_FORTRAN(wait, WAIT, c->spelling)(c->requests, c->statuses, &status);
        break;
    case ALL:
        BJ_NEXT_FORTRAN(waitall, WAITALL, c->spelling)(&c->count, c->requests, c->statuses, &status);
        break;
    case ANY:
        BJ_NEXT_FORTRAN(waitany, WAITANY, c->spelling)(&c->count, c->requests, c->which, c->statuses, &status);
        break;
    case SOME:
        BJ_NEXT_FORTRAN(waitsome, WAITSOME, c->spelling)
        (&c->count, c->requests, c->which, c->indices, c->statuses, &status);
        break;
    }
    return status;
}

/* Every compiler's .false. is 0. */
static int test_in_fortran(const struct call *c, int *done)
{
    int status = MPI_SUCCESS;
    switch (c->form) {
    case ONE:
        BJ_NEXT_FORTRAN(test, TEST, c->spelling)(c->requests, done, c->statuses, &status);
        break;
    case ALL:
        BJ_NEXT_FORTRAN(testall, TESTALL, c->spelling)(&c->count, c->requests, done, c->statuses, &status);
        break;
    case ANY:
        BJ_NEXT_FORTRAN(testany, TESTANY, c->spelling)(&c->count, c->requests, c->which, done, c->statuses, &status);
        break;
    case SOME:
        BJ_NEXT_FORTRAN(testsome, TESTSOME, c->spelling)
        (&c->count, c->requests, c->which, c->indices, c->statuses, &status);
        *done = status != MPI_SUCCESS || *c->which != 0;
        break;
    }
    return status;
}

static int pass_on_fortran(const struct call *call, int *done)
{
    return done != NULL ? test_in_fortran(call, done) : wait_in_fortran(call);
}

#define C_CALL(form, count, ...) (&(struct call){form, pass_on_c, 0, count, __VA_ARGS__})
#define FORTRAN_CALL(form, count, ...) (&(struct call){form, pass_on_fortran, spelling, count, __VA_ARGS__})

/* The usual two become a jump, since each frame costs a mispredicted return once MPI has yielded. */
static inline bool has_nothing_to_do(void)
{
    return bj_stopwatches_running == 0 && bj_persistent_stand_ins == 0 && !bj_offload_needs_polls();
}

int bj_entry_MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    if (has_nothing_to_do()) {
        return BJ_NEXT(Wait)(request, status);
    }
    return await(C_CALL(ONE, 1, request, NULL, NULL, status));
}

int bj_entry_MPI_Waitall(int count, MPI_Request *requests, MPI_Status *statuses)
{
    if (has_nothing_to_do()) {
        return BJ_NEXT(Waitall)(count, requests, statuses);
    }
    return await(C_CALL(ALL, count, requests, NULL, NULL, statuses));
}

int bj_entry_MPI_Waitany(int count, MPI_Request *requests, int *index, MPI_Status *status)
{
    return await(C_CALL(ANY, count, requests, index, NULL, status));
}

int bj_entry_MPI_Waitsome(int count, MPI_Request *requests, int *completed, int *indices, MPI_Status *statuses)
{
    return await(C_CALL(SOME, count, requests, completed, indices, statuses));
}

/* A null flag is MPI's to refuse. It must not turn the test into a wait. */

int bj_entry_MPI_Test(MPI_Request *request, int *done, MPI_Status *status)
{
    return done == NULL ? BJ_NEXT(Test)(request, done, status)
                        : test(C_CALL(ONE, 1, request, NULL, NULL, status), done);
}

int bj_entry_MPI_Testall(int count, MPI_Request *requests, int *done, MPI_Status *statuses)
{
    return done == NULL ? BJ_NEXT(Testall)(count, requests, done, statuses)
                        : test(C_CALL(ALL, count, requests, NULL, NULL, statuses), done);
}

int bj_entry_MPI_Testany(int count, MPI_Request *requests, int *index, int *done, MPI_Status *status)
{
    return done == NULL ? BJ_NEXT(Testany)(count, requests, index, done, status)
                        : test(C_CALL(ANY, count, requests, index, NULL, status), done);
}

int bj_entry_MPI_Testsome(int count, MPI_Request *requests, int *completed, int *indices, MPI_Status *statuses)
{
    return test(C_CALL(SOME, count, requests, completed, indices, statuses), &(int){0});
}

/* clang-format off */
#define FORTRAN(name, NAME, parameters, arguments, action) \
    static void fortran_##name(int spelling, BJ_LIST parameters, MPI_Fint *ierror) \
    { \
        bj_fortran_report(action, ierror); \
    } \
    BJ_FORTRAN(name, NAME, (BJ_LIST parameters, MPI_Fint *ierror), (BJ_LIST arguments, ierror))

FORTRAN(wait, WAIT, (int *request, int *status), (request, status),
        await(FORTRAN_CALL(ONE, 1, request, NULL, NULL, status)))
FORTRAN(waitall, WAITALL, (const int *count, int *requests, int *statuses), (count, requests, statuses),
        await(FORTRAN_CALL(ALL, *count, requests, NULL, NULL, statuses)))
FORTRAN(waitany, WAITANY, (const int *count, int *requests, int *index, int *status), (count, requests, index, status),
        await(FORTRAN_CALL(ANY, *count, requests, index, NULL, status)))
FORTRAN(waitsome, WAITSOME, (const int *count, int *requests, int *completed, int *indices, int *statuses),
        (count, requests, completed, indices, statuses),
        await(FORTRAN_CALL(SOME, *count, requests, completed, indices, statuses)))
FORTRAN(test, TEST, (int *request, int *done, int *status), (request, done, status),
        test(FORTRAN_CALL(ONE, 1, request, NULL, NULL, status), done))
FORTRAN(testall, TESTALL, (const int *count, int *requests, int *done, int *statuses),
        (count, requests, done, statuses),
        test(FORTRAN_CALL(ALL, *count, requests, NULL, NULL, statuses), done))
FORTRAN(testany, TESTANY, (const int *count, int *requests, int *index, int *done, int *status),
        (count, requests, index, done, status),
        test(FORTRAN_CALL(ANY, *count, requests, index, NULL, status), done))
FORTRAN(testsome, TESTSOME, (const int *count, int *requests, int *completed, int *indices, int *statuses),
        (count, requests, completed, indices, statuses),
        test(FORTRAN_CALL(SOME, *count, requests, completed, indices, statuses), &(int){0}))
/* clang-format on */
