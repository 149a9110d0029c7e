"""Broadcasts, allgathers and, from mpi4py 4 on, persistent collectives. It reports as the C cases do."""

import sys
from collections import Counter
from collections.abc import Callable

import numpy as np
from mpi4py import MPI

COUNT = 5000
STARTS = 3
WORLD = MPI.COMM_WORLD
RANKS = range(WORLD.size)

calls: Counter[str] = Counter()


def block(sender: int, salt: int, count: int = COUNT) -> np.ndarray:
    return np.arange(count) + (salt * WORLD.size + sender) * COUNT


def holds(collective: str, buffer: np.ndarray, blocks: list[np.ndarray]) -> bool:
    calls[collective] += 1
    return np.array_equal(buffer, np.concatenate(blocks))


def ibcast() -> list[bool]:
    buffers = [block(WORLD.rank, root) for root in RANKS]
    MPI.Request.Waitall([WORLD.Ibcast(buffers[root], root) for root in RANKS])
    return [holds("broadcast", buffers[root], [block(root, root)]) for root in RANKS]


def iallgather() -> list[bool]:
    own = block(WORLD.rank, 0)
    apart = np.zeros(COUNT * WORLD.size, int)
    in_place = np.tile(own, WORLD.size)
    MPI.Request.Waitall([WORLD.Iallgather(own, apart), WORLD.Iallgather(MPI.IN_PLACE, in_place)])
    return [holds("allgather", buffer, [block(rank, 0) for rank in RANKS]) for buffer in (apart, in_place)]


def iallgatherv() -> list[bool]:
    counts = [1000 * rank for rank in RANKS]
    own = block(WORLD.rank, 0, counts[WORLD.rank])
    gathered = np.zeros(sum(counts), int)
    WORLD.Iallgatherv(own, [gathered, counts]).Wait()
    return [holds("allgather", gathered, [block(rank, 0, counts[rank]) for rank in RANKS])]


def persistent() -> list[bool]:
    own, shared = np.zeros((2, COUNT), int)
    outgoing, incoming, gathered = np.zeros((3, COUNT * WORLD.size), int)
    requests = [
        WORLD.Bcast_init(shared, 1),
        WORLD.Allgather_init(own, gathered),
        WORLD.Alltoall_init(outgoing, incoming),
    ]
    results = []
    for start in range(STARTS):
        own[:] = shared[:] = block(WORLD.rank, start)
        outgoing[:] = np.concatenate([block(WORLD.rank, start + rank) for rank in RANKS])
        MPI.Prequest.Startall(requests)
        while MPI.Request.Waitany(requests) != MPI.UNDEFINED:
            pass
        results += [
            holds("broadcast", shared, [block(1, start)]),
            holds("allgather", gathered, [block(rank, start) for rank in RANKS]),
            holds("alltoall", incoming, [block(rank, start + WORLD.rank) for rank in RANKS]),
        ]
    for request in requests:
        request.Free()
    return results


def run(case: Callable[[], list[bool]]) -> bool:
    passed = WORLD.allreduce(all(case()), MPI.LAND)
    if WORLD.rank == 0:
        print("passed" if passed else "failed", case.__name__)
    return passed


def main() -> int:
    cases = [ibcast, iallgather, iallgatherv] + ([persistent] if hasattr(WORLD, "Bcast_init") else [])
    results = [run(case) for case in cases]
    if WORLD.rank == 0:
        for collective, count in calls.items():
            print(f"checked {count * WORLD.size} offloaded {collective} calls")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
