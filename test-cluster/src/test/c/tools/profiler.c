/* A PMPI tool whose other wrappers need what its MPI_Init sets up. Its Fortran wrappers call MPI's C functions. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static long *alltoalls;

int MPI_Init(int *argc, char ***argv)
{
    alltoalls = calloc(1, sizeof *alltoalls);
    return PMPI_Init(argc, argv);
}

int MPI_Ialltoall(const void *send, int send_count, MPI_Datatype send_type, void *receive, int receive_count,
                  MPI_Datatype receive_type, MPI_Comm comm, MPI_Request *request)
{
    ++*alltoalls;
    return PMPI_Ialltoall(send, send_count, send_type, receive, receive_count, receive_type, comm, request);
}

int MPI_Finalize(void)
{
    printf("the profiler saw %ld\n", *alltoalls);
    return PMPI_Finalize();
}

/* Some tools write one spelling of a wrapper, and have the others call it. */
void MPI_INIT(MPI_Fint *ierror)
{
    int status = MPI_Init(NULL, NULL);
    if (ierror != NULL) {
        *ierror = status;
    }
}

void mpi_init_f08_(MPI_Fint *ierror)
{
    MPI_INIT(ierror);
}

void mpi_ialltoall_f08_(const void *send, const MPI_Fint *send_count, const MPI_Fint *send_type, void *receive,
                        const MPI_Fint *receive_count, const MPI_Fint *receive_type, const MPI_Fint *comm,
                        MPI_Fint *request, MPI_Fint *ierror)
{
    MPI_Request started = MPI_REQUEST_NULL;
    int status = MPI_Ialltoall(send, *send_count, MPI_Type_f2c(*send_type), receive, *receive_count,
                               MPI_Type_f2c(*receive_type), MPI_Comm_f2c(*comm), &started);
    *request = MPI_Request_c2f(started); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the program waits */
    if (ierror != NULL) {
        *ierror = status;
    }
}

void mpi_finalize_f08_(MPI_Fint *ierror)
{
    int status = MPI_Finalize();
    if (ierror != NULL) {
        *ierror = status;
    }
}
