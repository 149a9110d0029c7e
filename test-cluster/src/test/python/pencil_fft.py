"""Compares mpi4py-fft's distributed transforms with NumPy's. It knows nothing of Bluejay."""

import sys

import numpy as np
from mpi4py import MPI
from mpi4py_fft import PFFT, newDistArray


def transforms_agree(whole: np.ndarray, grid: tuple[int, ...]) -> bool:
    fft = PFFT(MPI.COMM_WORLD, whole.shape, dtype=whole.dtype, grid=grid, planner_effort="FFTW_ESTIMATE")
    values = newDistArray(fft, forward_output=False)
    values[:] = whole[values.local_slice()]
    spectrum = fft.forward(values, newDistArray(fft, forward_output=True), normalize=False)
    expected = np.fft.fftn(whole) if np.iscomplexobj(whole) else np.fft.rfftn(whole)
    forward_agrees = np.allclose(spectrum, expected[spectrum.local_slice()])
    backward_agrees = np.allclose(fft.backward(spectrum, normalize=True), values)
    fft.destroy()
    return MPI.COMM_WORLD.allreduce(forward_agrees and backward_agrees, MPI.LAND)


def main() -> int:
    random = np.random.default_rng(seed=1)
    real = random.standard_normal((45, 50, 22))
    results = {
        "real slabs": transforms_agree(real, grid=(-1,)),
        "complex pencils": transforms_agree(real + 1j * random.standard_normal(real.shape), grid=(2, -1)),
    }
    if MPI.COMM_WORLD.rank == 0:
        for name, agrees in results.items():
            print(f"{name}: {'the same as' if agrees else 'different from'} NumPy")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
