package dev.bluejay.server.observe;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * One server's part of a trace.
 *
 * @param offsetNs turns the times of its slices into server 0's time since 1970
 * @param errorNs how wrong that offset can have been when it was measured
 * @param omitted how many slices there was no room for
 */
public record Timeline(int server, String machine, long offsetNs, long errorNs, long omitted, List<Slice> slices) {
    private static final List<Phase> PHASES = List.of(Phase.values());

    public byte[] encode() {
        Packer out = new Packer()
                .putInt(server)
                .put(machine)
                .putLong(offsetNs)
                .putLong(errorNs)
                .putLong(omitted);
        return out.putAll(slices, slice -> put(out, slice)).toBytes();
    }

    public static Timeline decode(ByteBuffer in) {
        return new Timeline(
                in.getInt(),
                Packer.text(in),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                Packer.list(in, () -> slice(in)));
    }

    Timeline alignedBy(long measuredOffsetNs, long measuredErrorNs) {
        return new Timeline(server, machine, measuredOffsetNs, measuredErrorNs, omitted, slices);
    }

    private static void put(Packer out, Slice slice) {
        out.put(slice.job()).putInt(slice.phase().index()).putInt(slice.slot()).putLong(slice.chunk());
        out.putLong(slice.startNs()).putLong(slice.endNs()).putLong(slice.bytes());
    }

    private static Slice slice(ByteBuffer in) {
        return new Slice(
                Packer.job(in),
                PHASES.get(in.getInt()),
                in.getInt(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong());
    }
}
