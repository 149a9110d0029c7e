#include "habit.h"

#include "stopwatch.h"
#include "work.h"
#include "world.h"

#include <stdlib.h>
#include <string.h>

static const struct bj_habit habits[] = {
    {"WAITS", BJ_IALLTOALL, BJ_NO_FILLER},  {"OVERLAPS", BJ_IALLTOALL, BJ_WORK},
    {"BLOCKS", BJ_ALLTOALL, BJ_NO_FILLER},  {"V_WAITS", BJ_IALLTOALLV, BJ_NO_FILLER},
    {"V_OVERLAPS", BJ_IALLTOALLV, BJ_WORK}, {"LATE_RANK", BJ_IALLTOALL, BJ_DELAY},
};

static __typeof__(MPI_Wait) *const wait_in_bluejay = MPI_Wait;

static const struct functions {
    const char *name;
    __typeof__(MPI_Ialltoall) *ialltoall;
    __typeof__(MPI_Ialltoallv) *ialltoallv;
    __typeof__(MPI_Alltoall) *alltoall;
    __typeof__(MPI_Wait) *const *wait;
} sides[BJ_SIDES] = {
    [BJ_HOST_MPI] = {"the host's MPI", PMPI_Ialltoall, PMPI_Ialltoallv, PMPI_Alltoall, &bj_world.wait},
    [BJ_BLUEJAY] = {"Bluejay", MPI_Ialltoall, MPI_Ialltoallv, MPI_Alltoall, &wait_in_bluejay},
};

const struct bj_habit *bj_habit_named(const char *name)
{
    for (size_t i = 0; i < sizeof habits / sizeof habits[0]; i++) {
        if (strcmp(habits[i].name, name) == 0) {
            return &habits[i];
        }
    }
    return NULL;
}

/* Duplicates of one communicator inherit what was learned from each other. Those made with different tags do not. */
static MPI_Comm make_unrelated_comm(void)
{
    static int tag;
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    PMPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Comm_create_group(MPI_COMM_WORLD, all, ++tag, &comm);
    PMPI_Group_free(&all);
    return comm;
}

struct bj_loop bj_loop_open(const struct bj_habit *habit, int block_bytes)
{
    struct bj_loop loop = {.habit = habit,
                           .comm = make_unrelated_comm(),
                           .buffers = bj_buffers_allocate(BLUEJAY_ALLTOALL, block_bytes),
                           .counts = bj_world_allocate(bj_world.ranks * sizeof(int)),
                           .displacements = bj_world_allocate(bj_world.ranks * sizeof(int))};
    for (int peer = 0; peer < bj_world.ranks; peer++) {
        loop.counts[peer] = block_bytes;
        loop.displacements[peer] = peer * block_bytes;
    }
    return loop;
}

void bj_loop_close(struct bj_loop *loop)
{
    MPI_Comm_free(&loop->comm);
    bj_buffers_free(&loop->buffers);
    free(loop->counts);
    free(loop->displacements);
}

static void call(const struct bj_loop *loop, const struct functions *mpi)
{
    void *send = loop->buffers.send;
    void *receive = loop->buffers.receive;
    int bytes = loop->buffers.block_bytes;
    if (loop->habit->function == BJ_ALLTOALL) {
        mpi->alltoall(send, bytes, MPI_BYTE, receive, bytes, MPI_BYTE, loop->comm);
        return;
    }
    if (loop->amount > 0 && loop->habit->filler == BJ_DELAY) {
        bj_work_delay_last_rank(loop->amount);
    }
    MPI_Request request = MPI_REQUEST_NULL;
    if (loop->habit->function == BJ_IALLTOALLV) {
        mpi->ialltoallv(send, loop->counts, loop->displacements, MPI_BYTE, receive, loop->counts, loop->displacements,
                        MPI_BYTE, loop->comm, &request);
    } else {
        mpi->ialltoall(send, bytes, MPI_BYTE, receive, bytes, MPI_BYTE, loop->comm, &request);
    }
    if (loop->amount > 0 && loop->habit->filler == BJ_WORK) {
        bj_work_do_steps(loop->amount);
    }
    (*mpi->wait)(&request, MPI_STATUS_IGNORE);
}

int64_t bj_loop_time(struct bj_loop *loop, enum bj_side side, int64_t calls)
{
    bj_buffers_fill(&loop->buffers);
    struct bj_stopwatch stopwatch = bj_stopwatch_start();
    for (int64_t made = 0; made < calls; made++) {
        bj_buffers_stamp(&loop->buffers);
        call(loop, &sides[side]);
        bj_buffers_check_stamps(&loop->buffers, sides[side].name);
    }
    int64_t elapsed_ns = bj_stopwatch_stop(stopwatch).elapsed_ns;
    bj_buffers_check(&loop->buffers, sides[side].name);
    return elapsed_ns;
}
