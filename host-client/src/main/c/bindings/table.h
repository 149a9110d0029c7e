/*
 * Every MPI function that libbluejay takes. The front exports each, and hands it to the family's library if that has
 * a bj_entry_NAME. A row begins with the name in C, and in Fortran's two cases. Nothing here needs mpi.h.
 */
#ifndef BJ_TABLE_H
#define BJ_TABLE_H

#include <stdint.h>

/* An integer, handle or pointer that is only passed on. x86-64 and Arm give each argument a word of its own. */
typedef uintptr_t bj_word;

/* clang-format off */

/*
 * The collective, as in bluejay.h; the form, as in enum bj_form; and whether a request follows `comm`. C also has each
 * with large counts, as NAME_c.
 */
#define BJ_COLLECTIVES(ROW) \
    ROW(Alltoall,    alltoall,    ALLTOALL,    ALLTOALL,  EVEN, BJ_NO_REQUEST) \
    ROW(Alltoallv,   alltoallv,   ALLTOALLV,   ALLTOALL,  V,    BJ_NO_REQUEST) \
    ROW(Alltoallw,   alltoallw,   ALLTOALLW,   ALLTOALL,  W,    BJ_NO_REQUEST) \
    ROW(Ialltoall,   ialltoall,   IALLTOALL,   ALLTOALL,  EVEN, BJ_REQUEST) \
    ROW(Ialltoallv,  ialltoallv,  IALLTOALLV,  ALLTOALL,  V,    BJ_REQUEST) \
    ROW(Ialltoallw,  ialltoallw,  IALLTOALLW,  ALLTOALL,  W,    BJ_REQUEST) \
    ROW(Ibcast,      ibcast,      IBCAST,      BROADCAST, EVEN, BJ_REQUEST) \
    ROW(Iallgather,  iallgather,  IALLGATHER,  ALLGATHER, EVEN, BJ_REQUEST) \
    ROW(Iallgatherv, iallgatherv, IALLGATHERV, ALLGATHER, V,    BJ_REQUEST)

/* Likewise, with an info and a request after `comm`. Open MPI 4 has them under the prefix MPIX. */
#define BJ_PERSISTENT_COLLECTIVES(ROW) \
    ROW(Alltoall_init,   alltoall_init,   ALLTOALL_INIT,   ALLTOALL,  EVEN) \
    ROW(Alltoallv_init,  alltoallv_init,  ALLTOALLV_INIT,  ALLTOALL,  V) \
    ROW(Alltoallw_init,  alltoallw_init,  ALLTOALLW_INIT,  ALLTOALL,  W) \
    ROW(Bcast_init,      bcast_init,      BCAST_INIT,      BROADCAST, EVEN) \
    ROW(Allgather_init,  allgather_init,  ALLGATHER_INIT,  ALLGATHER, EVEN) \
    ROW(Allgatherv_init, allgatherv_init, ALLGATHERV_INIT, ALLGATHER, V)

/* The parameters before `comm`: the type in C, and the side and field of struct bj_call that each fills. */
#define BJ_SIDE_EVEN(P, Count, Offset, Buffer, side) \
    P(Buffer, side, buffer) P(Count, side, count) P(MPI_Datatype, side, type)
#define BJ_SIDE_V(P, Count, Offset, Buffer, side) \
    P(Buffer, side, buffer) P(const Count *, side, counts) P(const Offset *, side, displacements) \
    P(MPI_Datatype, side, type)
#define BJ_SIDE_W(P, Count, Offset, Buffer, side) \
    P(Buffer, side, buffer) P(const Count *, side, counts) P(const Offset *, side, displacements) \
    P(const MPI_Datatype *, side, types)
#define BJ_PARAMETERS_ALLTOALL(FORM, P, Count, Offset) \
    BJ_SIDE_##FORM(P, Count, Offset, const void *, send) BJ_SIDE_##FORM(P, Count, Offset, void *, receive)
#define BJ_PARAMETERS_ALLGATHER(FORM, P, Count, Offset) \
    BJ_SIDE_EVEN(P, Count, Offset, const void *, send) BJ_SIDE_##FORM(P, Count, Offset, void *, receive)
#define BJ_PARAMETERS_BROADCAST(FORM, P, Count, Offset) \
    BJ_SIDE_EVEN(P, Count, Offset, void *, receive) P(int, receive, root)

/* All members of the first argument make the last one, a communicator. The number is of the arguments between. */
#define BJ_CONSTRUCTORS(ROW) \
    ROW(Comm_dup,                   comm_dup,                   COMM_DUP,                   0) \
    ROW(Comm_dup_with_info,         comm_dup_with_info,         COMM_DUP_WITH_INFO,         1) \
    ROW(Comm_create,                comm_create,                COMM_CREATE,                1) \
    ROW(Comm_split,                 comm_split,                 COMM_SPLIT,                 2) \
    ROW(Comm_split_type,            comm_split_type,            COMM_SPLIT_TYPE,            3) \
    ROW(Cart_create,                cart_create,                CART_CREATE,                4) \
    ROW(Cart_sub,                   cart_sub,                   CART_SUB,                   1) \
    ROW(Graph_create,               graph_create,               GRAPH_CREATE,               4) \
    ROW(Dist_graph_create,          dist_graph_create,          DIST_GRAPH_CREATE,          7) \
    ROW(Dist_graph_create_adjacent, dist_graph_create_adjacent, DIST_GRAPH_CREATE_ADJACENT, 8) \
    ROW(Intercomm_merge,            intercomm_merge,            INTERCOMM_MERGE,            1)

/* These have wrappers of their own. The number is of the arguments that follow the first, in C. */
#define BJ_COMMUNICATOR_CALLS(ROW) \
    ROW(Comm_idup,         comm_idup,         COMM_IDUP,         2) \
    ROW(Comm_create_group, comm_create_group, COMM_CREATE_GROUP, 3) \
    ROW(Comm_free,         comm_free,         COMM_FREE,         0)
#define BJ_REQUEST_CALLS(ROW) \
    ROW(Start,                   start,                   START,                   0) \
    ROW(Startall,                startall,                STARTALL,                1) \
    ROW(Request_free,            request_free,            REQUEST_FREE,            0) \
    ROW(Wait,                    wait,                    WAIT,                    1) \
    ROW(Waitall,                 waitall,                 WAITALL,                 2) \
    ROW(Waitany,                 waitany,                 WAITANY,                 3) \
    ROW(Waitsome,                waitsome,                WAITSOME,                4) \
    ROW(Test,                    test,                    TEST,                    2) \
    ROW(Testall,                 testall,                 TESTALL,                 3) \
    ROW(Testany,                 testany,                 TESTANY,                 4) \
    ROW(Testsome,                testsome,                TESTSOME,                4) \
    ROW(Request_get_status,      request_get_status,      REQUEST_GET_STATUS,      2) \
    ROW(Request_get_status_all,  request_get_status_all,  REQUEST_GET_STATUS_ALL,  3) \
    ROW(Request_get_status_any,  request_get_status_any,  REQUEST_GET_STATUS_ANY,  4) \
    ROW(Request_get_status_some, request_get_status_some, REQUEST_GET_STATUS_SOME, 4)

/* Likewise, but only for MPIs that run no poll of ours. Their Fortran goes through these C functions. */
#define BJ_POINT_TO_POINT(ROW) \
    ROW(Send, 5) ROW(Ssend, 5) ROW(Recv, 6) ROW(Sendrecv, 11) \
    ROW(Send_c, 5) ROW(Ssend_c, 5) ROW(Recv_c, 6) ROW(Sendrecv_c, 11) \
    ROW(Probe, 3) ROW(Iprobe, 4) ROW(Mprobe, 4) ROW(Improbe, 5)

/* What Fortran compilers call a subroutine. Each name goes on by itself, as a tool may call one from another. */
#define BJ_SPELLINGS(X, name, NAME, ...) \
    X(0, mpi_##name, __VA_ARGS__) X(1, mpi_##name##_, __VA_ARGS__) X(2, mpi_##name##__, __VA_ARGS__) \
    X(3, mpi_##name##_f08_, __VA_ARGS__) X(4, MPI_##NAME, __VA_ARGS__)
#define BJ_MPIX_SPELLINGS(X, name, NAME, ...) \
    X(5, mpix_##name, __VA_ARGS__) X(6, mpix_##name##_, __VA_ARGS__) X(7, mpix_##name##__, __VA_ARGS__) \
    X(8, mpix_##name##_f08_, __VA_ARGS__) X(9, MPIX_##NAME, __VA_ARGS__)
#define BJ_SPELLING_COUNT 10

/* So many further words, each after a comma: as parameters with `bj_word`, or as arguments with nothing. */
#define BJ_WORDS_0(type)
#define BJ_WORDS_1(type) , type w1
#define BJ_WORDS_2(type) BJ_WORDS_1(type), type w2
#define BJ_WORDS_3(type) BJ_WORDS_2(type), type w3
#define BJ_WORDS_4(type) BJ_WORDS_3(type), type w4
#define BJ_WORDS_5(type) BJ_WORDS_4(type), type w5
#define BJ_WORDS_6(type) BJ_WORDS_5(type), type w6
#define BJ_WORDS_7(type) BJ_WORDS_6(type), type w7
#define BJ_WORDS_8(type) BJ_WORDS_7(type), type w8
#define BJ_WORDS_11(type) BJ_WORDS_8(type), type w9, type w10, type w11

/* clang-format on */

/* These keep or drop the text that only a non-blocking call has. */
#define BJ_REQUEST(...) __VA_ARGS__
#define BJ_NO_REQUEST(...)

/* A parameter as an argument to pass on, and as an initializer. */
#define BJ_ARGUMENT(type, side, field) side##_##field,
#define BJ_FIELD(type, side, field) .side.field = side##_##field,

/* Takes the brackets off a list. */
#define BJ_LIST(...) __VA_ARGS__

/* The value of `lookup`, which is worked out until it is known, and then kept. */
#define BJ_KEPT(lookup)                                                                                                \
    ({                                                                                                                 \
        static void *_Atomic kept;                                                                                     \
        void *known = kept;                                                                                            \
        if (__builtin_expect(known == NULL, 0)) {                                                                      \
            kept = known = (lookup);                                                                                   \
        }                                                                                                              \
        known;                                                                                                         \
    })

/* Returns where a call of the program goes on to: the next tool that wraps it, or else MPI, or else a substitute. */
typedef void *bj_next_finder(const char *symbol);

/* Makes a family's library ready. Returns NULL, or a symbol that it needs and the program's MPI lacks. */
const char *bj_family_start(bj_next_finder *find_next);

#endif
