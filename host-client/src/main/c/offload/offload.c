#include "offload/offload.h"

#include "counters.h"
#include "hostmpi/hostmpi.h"
#include "offload/error_code.h"
#include "offload/group.h"
#include "offload/init.h"

#include <stdlib.h>

static bool is_null(MPI_Comm comm)
{
    return comm == NULL || comm == bj_mpi.comm_null;
}

static enum bj_outcome decide(const struct bj_call *call, struct bj_group **group)
{
    if (!bj_offload_is_active()) {
        return bj_lifecycle_prospect();
    }
    if (is_null(call->comm)) {
        return BJ_NULL_COMMUNICATOR;
    }
    *group = bj_group_of(call->comm);
    if ((*group)->prospect != BJ_OFFLOADED) {
        return (*group)->prospect;
    }
    struct bj_facts facts = {
        .blocking = call->request == NULL,
        .even = call->form == BJ_FORM_EVEN,
        .block_bytes = call->form == BJ_FORM_EVEN ? bj_call_block_bytes(call) : 0,
        .ranks = (*group)->members,
        .servers = (*group)->servers,
    };
    return bj_policy_decide(bj_lifecycle_policy(), &facts);
}

static int await(struct bj_request *request, MPI_Comm comm)
{
    while (!request->finished) {
        bj_mpi.progress();
    }
    int status = request->error_code;
    if (status != MPI_SUCCESS) {
        bj_error_say_if_fatal(comm, &request->fault);
    }
    free(request);
    return status;
}

bool bj_offload_is_active(void)
{
    return bj_lifecycle_prospect() == BJ_OFFLOADED;
}

bool bj_offload_try_alltoall(const struct bj_call *call, int *status)
{
    struct bj_group *group = NULL;
    enum bj_outcome outcome = decide(call, &group);
    bj_tally_call(outcome);
    if (outcome != BJ_OFFLOADED || group == NULL) {
        return false;
    }
    struct bj_request *request = bj_request_create(call, group->rank, group->members);
    enum bj_audience audience = request->audience;
    /* Bad arguments are not left for Open MPI to refuse: built without its checks, it would start the call alone. */
    int refusal = request->error_code;
    if (refusal != MPI_SUCCESS) {
        bj_error_say_if_fatal(call->comm, &request->fault);
    }
    bj_group_post(group, request);
    *status = audience == BJ_AUDIENCE_CALLER ? await(request, call->comm) : refusal;
    bj_group_free_deferred();
    if (*status != MPI_SUCCESS) {
        bj_mpi.Comm_call_errhandler(call->comm, *status);
    }
    return true;
}

bool bj_offload_try_comm_free(MPI_Comm comm)
{
    if (is_null(comm)) {
        return false;
    }
    bj_group_free_deferred();
    return bj_group_defer_free(comm);
}
