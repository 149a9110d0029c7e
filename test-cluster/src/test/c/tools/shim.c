/* A library with handles of its own, which loads the real MPI inside MPI_Init. With PROGRAM, a program that uses it. */
#include <dlfcn.h>
#include <stdio.h>

enum {
    SHIM_WORLD = 1,
    SHIM_INT = 2
};

int MPI_Init(int *argc, char ***argv);
int MPI_Alltoall(const void *send, int send_count, long send_type, void *receive, int receive_count, long receive_type,
                 long comm);
int MPI_Finalize(void);

#ifdef PROGRAM
int main(int argc, char **argv)
{
    int send[] = {7, 7};
    int receive[] = {0, 0};
    MPI_Init(&argc, &argv);
    MPI_Alltoall(send, 1, SHIM_INT, receive, 1, SHIM_INT, SHIM_WORLD);
    printf("received %d and %d\n", receive[0], receive[1]);
    return MPI_Finalize();
}
#else
static void *mpi;

int MPI_Init(int *argc, char ***argv)
{
    mpi = dlopen("libmpi.so", RTLD_NOW | RTLD_GLOBAL);
    __typeof__(MPI_Init) *real = dlsym(mpi, "PMPI_Init");
    return real(argc, argv);
}

int MPI_Alltoall(const void *send, int send_count, long send_type, void *receive, int receive_count, long receive_type,
                 long comm)
{
    __typeof__(MPI_Alltoall) *real = dlsym(mpi, "PMPI_Alltoall");
    long integer = (long)dlsym(mpi, "ompi_mpi_int");
    long world = (long)dlsym(mpi, "ompi_mpi_comm_world");
    return send_type == SHIM_INT && receive_type == SHIM_INT && comm == SHIM_WORLD
               ? real(send, send_count, integer, receive, receive_count, integer, world)
               : 1;
}

int MPI_Finalize(void)
{
    __typeof__(MPI_Finalize) *real = dlsym(mpi, "PMPI_Finalize");
    return real();
}
#endif
