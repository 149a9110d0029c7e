/*
 * Functions that we export and the program's MPI may lack. A program that probes for one, by a weak symbol or dlsym,
 * finds ours and calls it. So where nothing follows us, the front takes bj_substitute_NAME, made of what the MPI has.
 */
#include "bindings/entry.h"
#include "offload/call.h"
#include "symbols.h"

#include <pthread.h>
#include <stdlib.h>

/* A call's counts and displacements as ints. */
struct narrowed {
    uint64_t request; /* first, since it is what the tree compares */
    bool fits;
    int peers;
    int used;
    int numbers[];
};

static int refuse(MPI_Comm comm, int error_class, const char *name, const char *cause)
{
    bj_log("this MPI has no %s of its own, %s", name, cause);
    bj_mpi.Comm_call_errhandler(comm, error_class);
    return error_class;
}

static int refuse_count(MPI_Comm comm, const char *name)
{
    return refuse(comm, MPI_ERR_COUNT, name, "so counts and displacements must fit an int");
}

static bool fits_int(int64_t number)
{
    return number == (int)number;
}

static const int *narrow_array(struct narrowed *narrowed, const MPI_Count *numbers)
{
    int *copy = &narrowed->numbers[narrowed->used];
    for (int i = 0; numbers != NULL && i < narrowed->peers; i++) {
        narrowed->fits &= fits_int(numbers[i]);
        narrowed->numbers[narrowed->used++] = (int)numbers[i];
    }
    return numbers != NULL ? copy : NULL;
}

static void narrow_side(struct narrowed *narrowed, struct bj_side *side)
{
    if (side->buffer != MPI_IN_PLACE) {
        narrowed->fits &= fits_int(side->count);
        side->counts = narrow_array(narrowed, side->counts);
        side->displacements = narrow_array(narrowed, side->displacements);
    }
}

/* Points the call's arrays into what it returns. */
static struct narrowed *narrow(struct bj_call *call)
{
    int peers = 0;
    if (call->form != BJ_FORM_EVEN && !bj_comm_is_null(call->comm)) {
        (bj_comm_is_inter(call->comm) ? bj_mpi.Comm_remote_size : bj_mpi.Comm_size)(call->comm, &peers);
    }
    struct narrowed *narrowed = bj_allocate(1, sizeof *narrowed + 4 * sizeof(int) * peers);
    narrowed->fits = true;
    narrowed->peers = peers;
    narrow_side(narrowed, &call->send);
    narrow_side(narrowed, &call->receive);
    return narrowed;
}

/* MPI may read the arrays for as long as the request lives. That is over by the time that it reuses the handle. */
static void release(struct narrowed *narrowed, const MPI_Request *request)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *tree;
    if (request == NULL || narrowed->used == 0) {
        free(narrowed);
        return;
    }
    narrowed->request = (uintptr_t)*request;
    pthread_mutex_lock(&lock);
    struct narrowed *earlier = bj_tree_add(&tree, narrowed);
    if (earlier != narrowed) {
        bj_tree_remove(&tree, earlier->request);
        bj_tree_add(&tree, narrowed);
        free(earlier);
    }
    pthread_mutex_unlock(&lock);
}

/* clang-format off */
#define PARAMETER(type, side, field) type side##_##field,
#define NARROWED(type, side, field) (type)call.side.field,

/* The last three are the parameters after `comm`, the same as arguments, and the call's field for a request. */
#define LARGE_COUNTS(Name, COLLECTIVE, FORM, parameters, arguments, made) \
    int bj_substitute_MPI_##Name##_c(BJ_PARAMETERS_##COLLECTIVE(FORM, PARAMETER, MPI_Count, MPI_Aint) MPI_Comm comm \
                                     BJ_LIST parameters) \
    { \
        struct bj_call call = { \
            .form = BJ_FORM_##FORM, BJ_PARAMETERS_##COLLECTIVE(FORM, BJ_FIELD, , ) .comm = comm, BJ_LIST made}; \
        struct narrowed *narrowed = narrow(&call); \
        int status = narrowed->fits ? BJ_NEXT_UNTYPED(Name)(BJ_PARAMETERS_##COLLECTIVE(FORM, NARROWED, int, int) comm \
                                                            BJ_LIST arguments) \
                                    : refuse_count(comm, "MPI_" #Name "_c"); \
        release(narrowed, status == MPI_SUCCESS ? call.request : NULL); \
        return status; \
    }
#define COLLECTIVE(Name, name, NAME, KIND, FORM, IF_REQUEST) \
    LARGE_COUNTS(Name, KIND, FORM, (IF_REQUEST(, MPI_Request *request)), (IF_REQUEST(, request)), \
                 (IF_REQUEST(.request = request)))
BJ_COLLECTIVES(COLLECTIVE)

#define OTHER_PREFIX(symbol, other, KIND, FORM) \
    int bj_substitute_##symbol(BJ_PARAMETERS_##KIND(FORM, PARAMETER, int, int) MPI_Comm comm, MPI_Info info, \
                               MPI_Request *request) \
    { \
        __typeof__(bj_substitute_##symbol) *init = BJ_KEPT(bj_symbol_find("P" #other)); \
        return init != NULL ? init(BJ_PARAMETERS_##KIND(FORM, BJ_ARGUMENT, , ) comm, info, request) \
                            : refuse(comm, MPI_ERR_UNSUPPORTED_OPERATION, #symbol, "nor " #other); \
    }
#define INITS(Name, name, NAME, KIND, FORM) \
    LARGE_COUNTS(Name, KIND, FORM, (, MPI_Info info, MPI_Request *request), (, info, request), (.request = request)) \
    OTHER_PREFIX(MPI_##Name, MPIX_##Name, KIND, FORM) \
    OTHER_PREFIX(MPIX_##Name, MPI_##Name, KIND, FORM)
BJ_PERSISTENT_COLLECTIVES(INITS)

/* With so many arguments after `comm`. point_to_point.c needs the non-blocking ones. */
#define MESSAGE(Name, more) \
    int bj_substitute_MPI_##Name##_c(void *buffer, MPI_Count count, MPI_Datatype type, int peer, int tag, \
                                     MPI_Comm comm BJ_WORDS_##more(void *)) \
    { \
        return fits_int(count) ? BJ_NEXT_UNTYPED(Name)(buffer, (int)count, type, peer, tag, comm BJ_WORDS_##more()) \
                               : refuse_count(comm, "MPI_" #Name "_c"); \
    }
MESSAGE(Send, 0)
MESSAGE(Ssend, 0)
MESSAGE(Recv, 1)
MESSAGE(Isend, 1)
MESSAGE(Issend, 1)
MESSAGE(Irecv, 1)
/* clang-format on */

int bj_substitute_MPI_Sendrecv_c(const void *send, MPI_Count send_count, MPI_Datatype send_type, int to, int send_tag,
                                 void *buffer, MPI_Count count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                                 MPI_Status *status)
{
    if (!fits_int(send_count) || !fits_int(count)) {
        return refuse_count(comm, "MPI_Sendrecv_c");
    }
    return BJ_NEXT_UNTYPED(Sendrecv)(send, (int)send_count, send_type, to, send_tag, buffer, (int)count, type, from,
                                     tag, comm, status);
}

static int peek(MPI_Request request, int *done, MPI_Status *statuses, int index)
{
    MPI_Status *status = statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : &statuses[index];
    return BJ_NEXT_UNTYPED(Request_get_status)(request, done, status);
}

int bj_substitute_MPI_Request_get_status_all(int count, const MPI_Request *requests, int *done, MPI_Status *statuses)
{
    int code = MPI_SUCCESS;
    *done = true;
    for (int i = 0; i < count && *done && code == MPI_SUCCESS; i++) {
        code = peek(requests[i], done, statuses, i);
    }
    return code;
}

/* Looks until it has found so many. */
static int find_ended(int count, const MPI_Request *requests, int most, int *found, int *indices, MPI_Status *statuses)
{
    int code = MPI_SUCCESS;
    bool all_null = true;
    *found = 0;
    for (int i = 0; i < count && *found < most && code == MPI_SUCCESS; i++) {
        int done = false;
        if (requests[i] != bj_mpi.request_null) {
            all_null = false;
            code = peek(requests[i], &done, statuses, *found);
        }
        if (done) {
            indices[(*found)++] = i;
        }
    }
    *found = all_null ? MPI_UNDEFINED : *found;
    return code;
}

int bj_substitute_MPI_Request_get_status_some(int count, const MPI_Request *requests, int *found, int *indices,
                                              MPI_Status *statuses)
{
    return find_ended(count, requests, count, found, indices, statuses);
}

int bj_substitute_MPI_Request_get_status_any(int count, const MPI_Request *requests, int *index, int *done,
                                             MPI_Status *status)
{
    *index = MPI_UNDEFINED;
    int code = find_ended(count, requests, 1, done, index, status);
    return *done == MPI_UNDEFINED ? peek(bj_mpi.request_null, done, status, 0) : code;
}
