/*
 * The point-to-point calls in which a rank may sit, for MPIs that run no poll of ours there. While there is something
 * to poll for, each becomes its non-blocking form and a wait. Those forms go to the next tool too, so that it still
 * sees the message.
 */
#include "bindings/entry.h"
#include "offload/offload.h"

#if !BJ_HOSTMPI_POLLS

BJ_AS_IN_MPI(Wait);
BJ_AS_IN_MPI(Iprobe);
BJ_AS_IN_MPI(Improbe);
BJ_AS_IN_MPI(Probe);
BJ_AS_IN_MPI(Mprobe);

static int finish(int started, MPI_Request *request, MPI_Status *status)
{
    return started != MPI_SUCCESS ? started : bj_entry_MPI_Wait(request, status);
}

/* MPICH leaves the status of a non-blocking receive from nobody unset, and such a receive never waits. */
static bool polls_in_receive(int source)
{
    return source != MPI_PROC_NULL && bj_offload_needs_polls();
}

/* clang-format off */
#define SEND(Name, Start, Count) \
    int bj_entry_MPI_##Name(const void *buffer, Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) \
    { \
        if (!bj_offload_needs_polls()) { \
            return BJ_NEXT(Name)(buffer, count, type, peer, tag, comm); \
        } \
        MPI_Request request = MPI_REQUEST_NULL; \
        int started = BJ_NEXT_UNTYPED(Start)(buffer, count, type, peer, tag, comm, &request); \
        return finish(started, &request, MPI_STATUS_IGNORE); \
    }

#define CALLS(suffix, Count) \
    SEND(Send##suffix, Isend##suffix, Count) \
    SEND(Ssend##suffix, Issend##suffix, Count) \
    int bj_entry_MPI_Recv##suffix(void *buffer, Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, \
                                  MPI_Status *status) \
    { \
        if (!polls_in_receive(peer)) { \
            return BJ_NEXT(Recv##suffix)(buffer, count, type, peer, tag, comm, status); \
        } \
        MPI_Request request = MPI_REQUEST_NULL; \
        int started = BJ_NEXT_UNTYPED(Irecv##suffix)(buffer, count, type, peer, tag, comm, &request); \
        return finish(started, &request, status); \
    } \
    int bj_entry_MPI_Sendrecv##suffix(const void *send, Count send_count, MPI_Datatype send_type, int to, int send_tag, \
                                      void *buffer, Count count, MPI_Datatype type, int from, int tag, MPI_Comm comm, \
                                      MPI_Status *status) \
    { \
        if (!bj_offload_needs_polls()) { \
            return BJ_NEXT(Sendrecv##suffix)(send, send_count, send_type, to, send_tag, buffer, count, type, from, \
                                             tag, comm, status); \
        } \
        MPI_Request request = MPI_REQUEST_NULL; \
        int code = BJ_NEXT_UNTYPED(Isend##suffix)(send, send_count, send_type, to, send_tag, comm, &request); \
        if (code == MPI_SUCCESS) { \
            code = bj_entry_MPI_Recv##suffix(buffer, count, type, from, tag, comm, status); \
        } \
        int sent = bj_entry_MPI_Wait(&request, MPI_STATUS_IGNORE); \
        return code != MPI_SUCCESS ? code : sent; \
    }
/* clang-format on */
CALLS(, int)
CALLS(_c, MPI_Count)

int bj_entry_MPI_Iprobe(int peer, int tag, MPI_Comm comm, int *found, MPI_Status *status)
{
    if (bj_offload_needs_polls()) {
        bj_offload_poll();
    }
    return BJ_NEXT(Iprobe)(peer, tag, comm, found, status);
}

int bj_entry_MPI_Improbe(int peer, int tag, MPI_Comm comm, int *found, MPI_Message *message, MPI_Status *status)
{
    if (bj_offload_needs_polls()) {
        bj_offload_poll();
    }
    return BJ_NEXT(Improbe)(peer, tag, comm, found, message, status);
}

int bj_entry_MPI_Probe(int peer, int tag, MPI_Comm comm, MPI_Status *status)
{
    while (polls_in_receive(peer)) {
        int found = 0;
        int code = bj_entry_MPI_Iprobe(peer, tag, comm, &found, status);
        if (found || code != MPI_SUCCESS) {
            return code;
        }
    }
    return BJ_NEXT(Probe)(peer, tag, comm, status);
}

int bj_entry_MPI_Mprobe(int peer, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    while (polls_in_receive(peer)) {
        int found = 0;
        int code = bj_entry_MPI_Improbe(peer, tag, comm, &found, message, status);
        if (found || code != MPI_SUCCESS) {
            return code;
        }
    }
    return BJ_NEXT(Mprobe)(peer, tag, comm, message, status);
}

#endif
