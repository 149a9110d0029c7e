/* The collectives that libbluejay takes. c.c and fortran.c each make an entry point from every row. */
#ifndef BJ_COLLECTIVES_H
#define BJ_COLLECTIVES_H

/* clang-format off */

/* The name in C, and in Fortran's two cases; the form, as in enum bj_form; and whether a request follows `comm`. */
#define BJ_COLLECTIVES(ROW) \
    ROW(Alltoall,   alltoall,   ALLTOALL,   EVEN, BJ_NO_REQUEST) \
    ROW(Alltoallv,  alltoallv,  ALLTOALLV,  V,    BJ_NO_REQUEST) \
    ROW(Alltoallw,  alltoallw,  ALLTOALLW,  W,    BJ_NO_REQUEST) \
    ROW(Ialltoall,  ialltoall,  IALLTOALL,  EVEN, BJ_REQUEST) \
    ROW(Ialltoallv, ialltoallv, IALLTOALLV, V,    BJ_REQUEST) \
    ROW(Ialltoallw, ialltoallw, IALLTOALLW, W,    BJ_REQUEST)

/* Each form's parameters before `comm`: the type in C, and the side and field of struct bj_call that it fills. */
#define BJ_PARAMETERS_EVEN(P) \
    P(const void *, send, buffer) P(int, send, count) P(MPI_Datatype, send, type) \
    P(void *, receive, buffer) P(int, receive, count) P(MPI_Datatype, receive, type)
#define BJ_PARAMETERS_V(P) \
    P(const void *, send, buffer) P(const int *, send, counts) P(const int *, send, displacements) \
    P(MPI_Datatype, send, type) \
    P(void *, receive, buffer) P(const int *, receive, counts) P(const int *, receive, displacements) \
    P(MPI_Datatype, receive, type)
#define BJ_PARAMETERS_W(P) \
    P(const void *, send, buffer) P(const int *, send, counts) P(const int *, send, displacements) \
    P(const MPI_Datatype *, send, types) \
    P(void *, receive, buffer) P(const int *, receive, counts) P(const int *, receive, displacements) \
    P(const MPI_Datatype *, receive, types)

/* clang-format on */

/* These keep or drop the text that only a non-blocking call has. */
#define BJ_REQUEST(...) __VA_ARGS__
#define BJ_NO_REQUEST(...)

/* A parameter as an argument to pass on, and as an initializer. */
#define BJ_ARGUMENT(type, side, field) side##_##field,
#define BJ_FIELD(type, side, field) .side.field = side##_##field,

#endif
