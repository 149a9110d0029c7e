/* Compares FFTW's distributed 3-D transform with its serial one. It knows nothing of Bluejay. */
#include <complex.h>
#include <fftw3-mpi.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define TOLERANCE 1e-9

static void fill(fftw_complex *values, ptrdiff_t first, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        double index = (double)(first + i);
        values[i] = sin(index * index / 1000) + I * cos(index / 7);
    }
}

static fftw_complex *transform_serially(int planes, int rows, int columns)
{
    ptrdiff_t count = (ptrdiff_t)planes * rows * columns;
    fftw_complex *values = fftw_alloc_complex((size_t)count);
    fftw_plan plan = fftw_plan_dft_3d(planes, rows, columns, values, values, FFTW_FORWARD, FFTW_ESTIMATE);
    fill(values, 0, count);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    return values;
}

static bool transforms_agree(int planes, int rows, int columns)
{
    ptrdiff_t own_planes;
    ptrdiff_t first_plane;
    ptrdiff_t room = fftw_mpi_local_size_3d(planes, rows, columns, MPI_COMM_WORLD, &own_planes, &first_plane);
    fftw_complex *in = fftw_alloc_complex((size_t)room);
    fftw_complex *out = fftw_alloc_complex((size_t)room);
    /* Unless it may destroy its input, FFTW transposes with sends and receives of its own. */
    fftw_plan plan = fftw_mpi_plan_dft_3d(planes, rows, columns, in, out, MPI_COMM_WORLD, FFTW_FORWARD,
                                          FFTW_ESTIMATE | FFTW_DESTROY_INPUT);
    ptrdiff_t first = first_plane * rows * columns;
    ptrdiff_t count = own_planes * rows * columns;
    fill(in, first, count);
    fftw_execute(plan);
    fftw_destroy_plan(plan);

    fftw_complex *expected = transform_serially(planes, rows, columns);
    long wrong = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        wrong += !(cabs(out[i] - expected[first + i]) < TOLERANCE);
    }
    fftw_free(expected);
    fftw_free(out);
    fftw_free(in);
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (first == 0 && count > 0) {
        printf("%d x %d x %d: %ld values differ\n", planes, rows, columns, wrong);
    }
    return wrong == 0;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    fftw_mpi_init();
    bool even_shares_agree = transforms_agree(64, 64, 64);
    bool uneven_shares_agree = transforms_agree(45, 50, 21);
    fftw_mpi_cleanup();
    MPI_Finalize();
    return even_shares_agree && uneven_shares_agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
