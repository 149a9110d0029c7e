package dev.bluejay.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a server must present to reach a host's buffer.
 *
 * @param table one key for each piece of the buffer on each of the host's rails, in the order (piece, rail)
 * @param pieceBytes 0 for one piece; or a power of two, at whose multiples in memory the pieces meet
 */
public record Keys(List<Long> table, long pieceBytes) {
    /** For a buffer with no bytes. */
    public static final Keys NONE = of(0);

    public static Keys of(long key) {
        return new Keys(List.of(key), 0);
    }

    /** How many bytes from this address on lie under one key. */
    public long leftInPiece(long address) {
        return pieceBytes == 0 ? Long.MAX_VALUE : pieceBytes - address % pieceBytes;
    }

    /** The key of an address, in a buffer that begins at {@code start}. */
    public long at(long start, long address, int rail, int rails) {
        return table.get((int) pieceOf(start, address) * rails + rail);
    }

    /** The same for each rail in turn. */
    public List<Long> onAllRails(long start, long address, int rails) {
        int first = (int) pieceOf(start, address) * rails;
        return table.subList(first, first + rails);
    }

    /** Says why these cannot be the keys of a range, in words that follow "the buffer". */
    @Nullable
    String findFlaw(long start, long bytes, int rails) {
        if (pieceBytes != 0 && (pieceBytes < Limits.LEAST_PIECE_BYTES || Long.bitCount(pieceBytes) != 1)) {
            return "has pieces of " + pieceBytes + " bytes, which is no power of two from " + Limits.LEAST_PIECE_BYTES;
        }
        long pieces = pieceOf(start, start + bytes - 1) + 1;
        return bytes == 0 || table.size() == pieces * rails
                ? null
                : "has " + table.size() + " keys for " + pieces + " pieces on " + rails + " rails";
    }

    private long pieceOf(long start, long address) {
        return pieceBytes == 0 ? 0 : address / pieceBytes - start / pieceBytes;
    }
}
