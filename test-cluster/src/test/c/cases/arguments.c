/* Arguments that MPI refuses. All ranks make the same mistake, and get the class that Open MPI itself gives. */
#include "errors.h"
#include "exchange.h"

#ifdef OPEN_MPI
#define CAN_ASK_MPI true
#define IN_PLACE_CLASS MPI_ERR_ARG
#else
#define CAN_ASK_MPI false /* MPICH crashes on some of these, and starts others */
#define IN_PLACE_CLASS MPI_ERR_BUFFER
#endif

static int send_data[MAX_PEERS];
static int receive_data[MAX_PEERS];

struct side {
    void *address;
    int *counts;
    int *displacements;
    MPI_Datatype *types;
};

struct call_arguments {
    struct side send;
    struct side receive;
    MPI_Comm comm;
};

/* Makes one call under its MPI_ or its PMPI_ name. The even forms take the last rank's count and type. */
#define DEFINE_CALLER(name, P)                                                                                         \
    static int name(enum call call, struct side s, struct side r, MPI_Comm comm, MPI_Request *request)                 \
    {                                                                                                                  \
        int last = world_size() - 1;                                                                                   \
        switch (call) {                                                                                                \
        case IALLTOALL:                                                                                                \
            return P##Ialltoall(s.address, s.counts[last], s.types[last], r.address, r.counts[last], r.types[last],    \
                                comm, request);                                                                        \
        case IALLTOALLV:                                                                                               \
            return P##Ialltoallv(s.address, s.counts, s.displacements, s.types[last], r.address, r.counts,             \
                                 r.displacements, r.types[last], comm, request);                                       \
        case IALLTOALLW:                                                                                               \
            return P##Ialltoallw(s.address, s.counts, s.displacements, s.types, r.address, r.counts, r.displacements,  \
                                 r.types, comm, request);                                                              \
        case ALLTOALL:                                                                                                 \
            return P##Alltoall(s.address, s.counts[last], s.types[last], r.address, r.counts[last], r.types[last],     \
                               comm);                                                                                  \
        case ALLTOALLV:                                                                                                \
            return P##Alltoallv(s.address, s.counts, s.displacements, s.types[last], r.address, r.counts,              \
                                r.displacements, r.types[last], comm);                                                 \
        default:                                                                                                       \
            return P##Alltoallw(s.address, s.counts, s.displacements, s.types, r.address, r.counts, r.displacements,   \
                                r.types, comm);                                                                        \
        }                                                                                                              \
    }

DEFINE_CALLER(call_library, MPI_)
DEFINE_CALLER(call_open_mpi, PMPI_)

/* Returns valid arguments, in arrays that the next call fills anew. */
static struct call_arguments valid_arguments(void)
{
    static int counts[2][MAX_PEERS];
    static int displacements[2][MAX_PEERS];
    static MPI_Datatype types[2][MAX_PEERS];
    for (int peer = 0; peer < MAX_PEERS; peer++) {
        counts[0][peer] = counts[1][peer] = 1;
        displacements[0][peer] = displacements[1][peer] = peer;
        types[0][peer] = types[1][peer] = MPI_CHAR;
    }
    return (struct call_arguments){
        .send = {send_data, counts[0], displacements[0], types[0]},
        .receive = {receive_data, counts[1], displacements[1], types[1]},
        .comm = MPI_COMM_WORLD,
    };
}

static void check_refused(enum call call, struct call_arguments arguments, int class)
{
    MPI_Comm comm = errors_start();
    MPI_Request request = MPI_REQUEST_NULL;
    int own = CAN_ASK_MPI
                  ? error_class(call_open_mpi(call, arguments.send, arguments.receive, arguments.comm, &request))
                  : class;
    int code = call_library(call, arguments.send, arguments.receive, arguments.comm, &request);
    CHECK(error_class(code) == own && own == class, "%s gave %s, and Open MPI %s", call_name(call),
          error_text(code).text, error_text(own).text);
    struct exchange next = exchange_even(MPI_COMM_WORLD, call, 10, layout_int());
    exchange_run(&next);
    errors_stop(&comm);
}

static void check_refused_by_all_calls(struct call_arguments arguments, int class)
{
    for (enum call call = 0; call < ALLTOALLS; call++) {
        check_refused(call, arguments, class);
    }
}

static void negative_send_count(void)
{
    struct call_arguments arguments = valid_arguments();
    arguments.send.counts[world_size() - 1] = -1;
    check_refused_by_all_calls(arguments, MPI_ERR_COUNT);
}

static void negative_receive_count(void)
{
    struct call_arguments arguments = valid_arguments();
    arguments.receive.counts[world_size() - 1] = -1;
    check_refused_by_all_calls(arguments, MPI_ERR_COUNT);
}

static void null_type_with_data(void)
{
    struct call_arguments arguments = valid_arguments();
    arguments.receive.types[world_size() - 1] = MPI_DATATYPE_NULL;
    check_refused_by_all_calls(arguments, MPI_ERR_TYPE);
}

static void uncommitted_type(void)
{
    struct call_arguments arguments = valid_arguments();
    MPI_Datatype *type = &arguments.send.types[world_size() - 1];
    MPI_Type_contiguous(1, MPI_CHAR, type);
    check_refused_by_all_calls(arguments, MPI_ERR_TYPE);
    MPI_Type_free(type);
}

static void null_communicator(void)
{
    struct call_arguments arguments = valid_arguments();
    arguments.comm = MPI_COMM_NULL;
    check_refused_by_all_calls(arguments, MPI_ERR_COMM);
}

static void in_place_as_the_receive_buffer(void)
{
    struct call_arguments arguments = valid_arguments();
    arguments.receive.address = MPI_IN_PLACE;
    check_refused_by_all_calls(arguments, IN_PLACE_CLASS);
}

static void null_displacements(void)
{
    struct call_arguments arguments = valid_arguments();
    arguments.receive.displacements = NULL;
    for (enum call call = 0; call < ALLTOALLS; call++) {
        if (!call_is_even(call)) {
            check_refused(call, arguments, MPI_ERR_ARG);
        }
    }
}

static void sending_more_to_oneself_than_one_receives(void)
{
    struct call_arguments arguments = valid_arguments();
    for (int peer = 0; peer < MAX_PEERS; peer++) {
        arguments.send.counts[peer] = 2;
    }
    check_refused_by_all_calls(arguments, MPI_ERR_TRUNCATE);
}

const struct test_case ARGUMENTS_CASES[] = {
    CASE(negative_send_count),
    CASE(negative_receive_count),
    CASE(null_type_with_data),
    CASE(uncommitted_type),
    CASE(null_communicator),
    CASE(in_place_as_the_receive_buffer),
    CASE(null_displacements),
    CASE(sending_more_to_oneself_than_one_receives),
    {0},
};
