/* However a communicator was made, its members agree on its name, and one that sits in another call holds up none. */
#include "exchange.h"

enum {
    TAG = 7
};

static void receive_from_last(void)
{
    MPI_Recv(NULL, 0, MPI_INT, world_size() - 1, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void probe_for_last(void)
{
    MPI_Probe(world_size() - 1, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    receive_from_last();
}

static void wait_for_last(void)
{
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_INT, world_size() - 1, TAG, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void swap_with_last(void)
{
    MPI_Sendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, TAG, NULL, 0, MPI_INT, world_size() - 1, TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

/* No code of the library runs in here under MPICH. */
static void receive_unseen(void)
{
    PMPI_Recv(NULL, 0, MPI_INT, world_size() - 1, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Rank 0 posts last, so that no name that it sends can be there yet. Only the last rank then waits. */
static void post_and_sit_in(MPI_Comm comm, void (*sit)(void))
{
    struct exchange exchange = exchange_even(comm, IALLTOALL, 5000, layout_int());
    exchange_prepare(&exchange);
    if (world_rank() != 0) {
        exchange_post(&exchange);
    }
    PMPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 0) {
        exchange_post(&exchange);
    }
    bool last = world_rank() == world_size() - 1;
    if (!last) {
        sit();
    }
    exchange_wait(&exchange);
    for (int rank = 0; last && rank < world_size() - 1; rank++) {
        MPI_Ssend(NULL, 0, MPI_INT, rank, TAG, MPI_COMM_WORLD);
    }
    exchange_finish(&exchange);
    MPI_Comm_free(&comm);
}

static MPI_Comm create_group(MPI_Comm parent, int first, int stride, int tag)
{
    MPI_Group all;
    MPI_Group members;
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Comm_group(parent, &all);
    MPI_Group_range_incl(all, 1, (int[][3]){{first, world_size() - 1, stride}}, &members);
    if (world_rank() >= first && (world_rank() - first) % stride == 0) {
        MPI_Comm_create_group(parent, members, tag, &made);
    }
    MPI_Group_free(&members);
    MPI_Group_free(&all);
    return made;
}

static void duplicates_need_no_message(void)
{
    MPI_Comm made[3];
    MPI_Request request;
    MPI_Comm_dup(MPI_COMM_WORLD, &made[0]);
    MPI_Comm_dup_with_info(made[0], MPI_INFO_NULL, &made[1]);
    MPI_Comm_idup(made[1], &made[2], &request);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Comm_idup. */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < LENGTH(made); i++) {
        post_and_sit_in(made[i], receive_unseen);
    }
}

static void splits_and_topologies_need_no_message(void)
{
    MPI_Comm made[7];
    MPI_Group all;
    int none[MAX_PEERS] = {0};
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &made[0]);
    MPI_Comm_create(MPI_COMM_WORLD, all, &made[1]);
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){world_size(), 1}, none, false, &made[2]);
    MPI_Cart_sub(made[2], (int[]){true, false}, &made[3]);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 0, none, none, 0, none, none, MPI_INFO_NULL, false, &made[4]);
    MPI_Dist_graph_create(MPI_COMM_WORLD, 0, none, none, none, none, MPI_INFO_NULL, false, &made[5]);
    made[6] = create_group(MPI_COMM_WORLD, 0, 1, TAG);
    MPI_Group_free(&all);
    for (int i = 0; i < LENGTH(made); i++) {
        post_and_sit_in(made[i], receive_unseen);
    }
}

static void a_merged_communicator_needs_no_later_message(void)
{
    bool first = world_rank() == 0;
    MPI_Comm side;
    MPI_Comm inter;
    MPI_Comm merged;
    MPI_Comm_split(MPI_COMM_WORLD, first, 0, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, first ? 1 : 0, 0, &inter);
    MPI_Intercomm_merge(inter, !first, &merged);
    post_and_sit_in(merged, receive_unseen);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
}

static void a_broadcast_name_arrives_in_point_to_point_calls(void)
{
    void (*const ways[])(void) = {receive_from_last, probe_for_last, wait_for_last, swap_with_last};
    for (int i = 0; i < LENGTH(ways); i++) {
        MPI_Comm unseen;
        MPI_Comm child;
        PMPI_Comm_dup(MPI_COMM_WORLD, &unseen);
        MPI_Comm_dup(unseen, &child);
        post_and_sit_in(unseen, ways[i]);
        post_and_sit_in(child, ways[i]);
    }
}

/* Some ranks make more than others, and all are in use at once, so a name that is wrong or shared would show. */
static void communicators_of_some_members_keep_all_names_apart(void)
{
    MPI_Comm made[7];
    made[0] = create_group(MPI_COMM_WORLD, 0, 2, 1);
    made[1] = create_group(MPI_COMM_WORLD, 0, 2, 1);
    made[2] = create_group(MPI_COMM_WORLD, 0, 2, 2);
    made[3] = create_group(MPI_COMM_WORLD, 1, 1, 1);
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() == 1 ? MPI_UNDEFINED : world_rank() % 2, 0, &made[4]);
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, -world_rank(), &made[5]);
    MPI_Comm_dup(made[5], &made[6]);
    struct exchange exchanges[LENGTH(made)];
    for (int i = 0; i < LENGTH(made); i++) {
        if (made[i] != MPI_COMM_NULL) {
            exchanges[i] = exchange_even(made[i], IALLTOALL, 10, layout_int());
            exchange_prepare(&exchanges[i]);
        }
    }
    for (int step = 0; step < LENGTH(made); step++) {
        int i = (step + world_rank()) % LENGTH(made);
        if (made[i] != MPI_COMM_NULL) {
            exchange_post(&exchanges[i]);
        }
    }
    for (int i = 0; i < LENGTH(made); i++) {
        if (made[i] != MPI_COMM_NULL) {
            exchange_wait(&exchanges[i]);
            exchange_finish(&exchanges[i]);
            MPI_Comm_free(&made[i]);
        }
    }
}

static void an_unseen_communicator_is_freed_while_its_name_is_under_way(void)
{
    for (int round = 0; round < 10; round++) {
        MPI_Comm comm;
        PMPI_Comm_dup(MPI_COMM_WORLD, &comm);
        struct exchange exchange = exchange_even(comm, IALLTOALL, 500, layout_int());
        exchange_prepare(&exchange);
        exchange_post(&exchange);
        MPI_Comm_free(&comm);
        exchange_wait(&exchange);
        exchange_finish(&exchange);
    }
}

const struct test_case COMMUNICATORS_CASES[] = {
    CASE(duplicates_need_no_message),
    CASE(splits_and_topologies_need_no_message),
    CASE(a_merged_communicator_needs_no_later_message),
    CASE(a_broadcast_name_arrives_in_point_to_point_calls),
    CASE(communicators_of_some_members_keep_all_names_apart),
    CASE(an_unseen_communicator_is_freed_while_its_name_is_under_way),
    {0},
};
