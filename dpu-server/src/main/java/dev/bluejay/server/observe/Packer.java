package dev.bluejay.server.observe;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bluejay.server.cluster.ControlMessage.JobId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Writes a letter's fields in order, for a reader of the same build, and has the means to read them back. */
final class Packer {
    private ByteBuffer buffer = ByteBuffer.allocate(256);

    Packer putInt(int number) {
        reserve(Integer.BYTES).putInt(number);
        return this;
    }

    Packer putLong(long number) {
        reserve(Long.BYTES).putLong(number);
        return this;
    }

    Packer put(JobId job) {
        return putLong(job.group()).putLong(job.sequence());
    }

    Packer put(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        putInt(bytes.length).reserve(bytes.length).put(bytes);
        return this;
    }

    <T> Packer putAll(Collection<T> items, Consumer<T> putter) {
        putInt(items.size());
        items.forEach(putter);
        return this;
    }

    byte[] toBytes() {
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    static JobId job(ByteBuffer in) {
        return new JobId(in.getLong(), in.getLong());
    }

    static String text(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }

    static <T> List<T> list(ByteBuffer in, Supplier<T> reader) {
        List<T> items = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            items.add(reader.get());
        }
        return items;
    }

    private ByteBuffer reserve(int bytes) {
        if (buffer.remaining() < bytes) {
            buffer = ByteBuffer.allocate(2 * buffer.capacity() + bytes).put(buffer.flip());
        }
        return buffer;
    }
}
