import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.bluejay.client.Bluejay;
import dev.bluejay.client.OffloadRequest;
import dev.bluejay.client.RegisteredBuffer;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import mpi.MPI;
import mpi.MPIException;

/**
 * Transposes a square matrix whose rows are spread over the ranks.
 *
 * <pre>bluejay run -n 4 --no-preload -- java Transpose.java</pre>
 */
public final class Transpose {
    /** Each rank holds this many rows, and so sends every rank a square tile of this width. */
    private static final int TILE = 512;

    private Transpose() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        int rank = MPI.COMM_WORLD.getRank();
        int width = TILE * MPI.COMM_WORLD.getSize();
        long bytes = (long) TILE * width * Double.BYTES;

        // Of all ranks: how many are right, and how many were before they made another call.
        int[] right = new int[2];
        try (Bluejay world = Bluejay.open(MPI.COMM_WORLD);
                RegisteredBuffer send = world.allocate(bytes);
                RegisteredBuffer receive = world.allocate(bytes)) {
            // Tile t holds this rank's rows of columns t * TILE and on, already transposed.
            for (int column = 0; column < width; column++) {
                for (int row = 0; row < TILE; row++) {
                    send.segment()
                            .setAtIndex(JAVA_DOUBLE, (long) column * TILE + row, element(rank * TILE + row, column));
                }
            }

            OffloadRequest request = world.iAllToAll(
                    send.segment(), TILE * TILE, MPI.DOUBLE, receive.segment(), TILE * TILE, MPI.DOUBLE);
            // A real program computes here. This one watches its buffer fill, to show that no call is needed.
            right[1] = arrivesUnasked(receive.segment(), rank, width) ? 1 : 0;
            request.waitFor();
            right[0] = isTransposed(receive.segment(), rank, width) ? 1 : 0;
        }

        MPI.COMM_WORLD.allReduce(right, right.length, MPI.INT, MPI.SUM);
        int ranks = MPI.COMM_WORLD.getSize();
        if (rank == 0) {
            System.out.printf("Transposed a %d x %d matrix: right on %d of %d ranks.%n", width, width, right[0], ranks);
            System.out.printf("The data arrived on %d of %d ranks while they made no MPI call.%n", right[1], ranks);
        }
        MPI.Finalize();
        System.exit(right[0] == ranks ? 0 : 1);
    }

    private static double element(int row, int column) {
        return 1 + row * 1e6 + column;
    }

    private static boolean isTransposed(MemorySegment tiles, int rank, int width) {
        for (int row = 0; row < TILE; row++) {
            for (int column = 0; column < width; column++) {
                long index = (long) (column / TILE * TILE + row) * TILE + column % TILE;
                if (tiles.getAtIndex(JAVA_DOUBLE, index) != element(column, rank * TILE + row)) {
                    return false;
                }
            }
        }
        return true;
    }

    private static boolean arrivesUnasked(MemorySegment tiles, int rank, int width) {
        long deadlineNs = System.nanoTime() + Duration.ofSeconds(10).toNanos();
        while (!isTransposed(tiles, rank, width)) {
            if (System.nanoTime() - deadlineNs > 0) {
                return false;
            }
            Thread.yield();
        }
        return true;
    }
}
