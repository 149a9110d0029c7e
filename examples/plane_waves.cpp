/*
 * Takes several sets of plane waves to real space and back, as an electronic-structure code does with its bands. It is
 * plain SpFFT, whose multi-transform calls overlap one transform's MPI_Ialltoallv with the work on the others.
 *
 *     mpicxx -O2 plane_waves.cpp -o plane_waves -lspfft
 *     bluejay run -n 2 --link 250mbit --dpu-link 250mbit -- ./plane_waves [ROUNDS]
 */
#include <mpi.h>
#include <spfft/spfft.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace
{

using Complex = std::complex<double>;

constexpr int GRID = 128;  // points along each axis
constexpr int CUTOFF = 32; // the radius of the sphere of frequencies
constexpr int BANDS = 8;
constexpr double TOLERANCE = 1e-9;

struct Wave {
    int x, y, z;
};

/* The waves within the cutoff, in columns along z, which are dealt to the ranks in turn. */
std::vector<Wave> waves_of(int rank, int ranks)
{
    std::vector<Wave> waves;
    int columns = 0;
    for (int x = -CUTOFF; x <= CUTOFF; x++) {
        for (int y = -CUTOFF; y <= CUTOFF; y++) {
            int left = CUTOFF * CUTOFF - x * x - y * y;
            if (left < 0 || columns++ % ranks != rank) {
                continue;
            }
            int reach = static_cast<int>(std::sqrt(left));
            for (int z = -reach; z <= reach; z++) {
                waves.push_back({x, y, z});
            }
        }
    }
    return waves;
}

/* It differs in every round, so that data left over from the last one would show. */
Complex coefficient(Wave wave, int band, int round)
{
    return {wave.x + 0.5 * wave.z + band, wave.y - 0.25 * wave.z + round};
}

/* One point of real space, summed wave by wave with no transform. */
Complex value_at(Wave point, int band, int round)
{
    Complex sum = 0;
    for (Wave wave : waves_of(0, 1)) {
        int phase = wave.x * point.x + wave.y * point.y + wave.z * point.z;
        sum += coefficient(wave, band, round) * std::polar(1.0, 2 * M_PI * phase / GRID);
    }
    return sum;
}

/* Each rank has a slab of real space. Transforms that overlap cannot share a grid. */
spfft::Transform create_transform(const std::vector<Wave> &waves, int rank, int ranks)
{
    int planes = GRID / ranks + (rank < GRID % ranks ? 1 : 0);
    int most_columns = (2 * CUTOFF + 1) * (2 * CUTOFF + 1) / ranks + 1;
    std::vector<int> indices;
    for (Wave wave : waves) {
        indices.insert(indices.end(), {wave.x, wave.y, wave.z});
    }
    spfft::Grid grid(GRID, GRID, GRID, most_columns, planes, SPFFT_PU_HOST, 1, MPI_COMM_WORLD,
                     SPFFT_EXCH_COMPACT_BUFFERED);
    return grid.create_transform(SPFFT_PU_HOST, SPFFT_TRANS_C2C, GRID, GRID, GRID, planes,
                                 static_cast<int>(waves.size()), SPFFT_INDEX_TRIPLETS, indices.data());
}

bool is_close(Complex value, Complex expected)
{
    return std::abs(value - expected) <= TOLERANCE * (1e3 + std::abs(expected));
}

/* Checks one point of one band in real space, and every coefficient that comes back. */
bool is_round_right(std::vector<spfft::Transform> &transforms, const std::vector<Wave> &waves, int round)
{
    std::vector<std::vector<Complex>> bands(BANDS);
    std::vector<double *> data;
    for (int band = 0; band < BANDS; band++) {
        for (Wave wave : waves) {
            bands[band].push_back(coefficient(wave, band, round));
        }
        data.push_back(reinterpret_cast<double *>(bands[band].data()));
    }
    std::vector<SpfftProcessingUnitType> on_host(BANDS, SPFFT_PU_HOST);
    std::vector<SpfftScalingType> scaled(BANDS, SPFFT_FULL_SCALING);

    spfft::multi_transform_backward(BANDS, transforms.data(), data.data(), on_host.data());
    spfft::Transform &sampled = transforms[round % BANDS];
    const auto *space = reinterpret_cast<const Complex *>(sampled.space_domain_data(SPFFT_PU_HOST));
    Wave point = {1, 2, sampled.local_z_offset()};
    bool right = sampled.local_z_length() == 0 ||
                 is_close(space[point.y * GRID + point.x], value_at(point, round % BANDS, round));

    for (std::vector<Complex> &band : bands) {
        std::fill(band.begin(), band.end(), NAN);
    }
    spfft::multi_transform_forward(BANDS, transforms.data(), on_host.data(), data.data(), scaled.data());
    for (int band = 0; band < BANDS; band++) {
        for (size_t i = 0; i < waves.size(); i++) {
            right = right && is_close(bands[band][i], coefficient(waves[i], band, round));
        }
    }
    return right;
}

/* The transforms must be gone before MPI is. */
bool are_rounds_right(int rounds, int rank, int ranks)
{
    std::vector<Wave> waves = waves_of(rank, ranks);
    std::vector<spfft::Transform> transforms;
    transforms.reserve(BANDS);
    for (int band = 0; band < BANDS; band++) {
        transforms.push_back(create_transform(waves, rank, ranks));
    }
    bool right = true;
    for (int round = 0; round < rounds; round++) {
        right = is_round_right(transforms, waves, round) && right;
    }
    return right;
}

} // namespace

int main(int argc, char **argv)
{
    char *rest = nullptr;
    long rounds = argc > 1 ? std::strtol(argv[1], &rest, 10) : 40;
    if (argc > 2 || (rest != nullptr && *rest != '\0') || rounds < 1 || rounds > 1000000) {
        std::fprintf(stderr, "usage: %s [ROUNDS], with from 1 to 1000000 rounds\n", argv[0]);
        return EXIT_FAILURE;
    }
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int right_ranks = are_rounds_right(static_cast<int>(rounds), rank, ranks) ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &right_ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        std::printf("Transformed %d bands %ld times: right on %d of %d ranks.\n", BANDS, rounds, right_ranks, ranks);
    }
    MPI_Finalize();
    return right_ranks == ranks ? EXIT_SUCCESS : EXIT_FAILURE;
}
