"""Transposes a square matrix whose rows are spread over the ranks. It is plain mpi4py.

    bluejay run -n 4 -- python3 transpose.py
"""

import sys

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

# Each rank holds this many rows, and so sends every rank a square tile of this width.
TILE = 512


def elements(rows: range, columns: range) -> NDArray[np.float64]:
    """Returns a part of the original matrix."""
    return np.add.outer(np.array(rows) * 1e6, np.array(columns) + 1.0)


def main() -> int:
    world = MPI.COMM_WORLD
    width = TILE * world.size
    mine = range(world.rank * TILE, (world.rank + 1) * TILE)
    # Tile t holds this rank's rows of columns t * TILE and on, already transposed.
    send = np.ascontiguousarray(elements(mine, range(width)).T)
    receive = np.empty((world.size, TILE, TILE))

    request = world.Ialltoall(send, receive)
    # A real program computes here, while the tiles travel.
    request.Wait()

    transposed = np.concatenate(receive, axis=1)
    right = world.allreduce(int(np.array_equal(transposed, elements(range(width), mine).T)))
    if world.rank == 0:
        print(f"Transposed a {width} x {width} matrix: right on {right} of {world.size} ranks.")
    return 0 if right == world.size else 1


if __name__ == "__main__":
    sys.exit(main())
