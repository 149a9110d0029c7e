package dev.bluejay.cli;

import dev.bluejay.cli.units.ByteSize;
import dev.bluejay.protocol.Limits;
import dev.bluejay.server.route.Staging;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options, and refuses those out of range before anything starts. */
final class Converters {
    private static final int LAST_PORT = 65_535;
    private static final Pattern LISTENER = Pattern.compile("(?:(?:([\\w.-]+)|\\[([\\w:.%]+)\\]):)?([0-9]+)");

    private Converters() {}

    static final class Positive implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return upTo(999_999, text);
        }
    }

    static final class Port implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return upTo(LAST_PORT, text);
        }
    }

    static final class LaneCount implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return upTo(Limits.LANES, text);
        }
    }

    static class Size implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return read(ByteSize::parse, text);
        }
    }

    static final class StagingSize extends Size {
        @Override
        public Long convert(String text) {
            long bytes = super.convert(text);
            if (bytes < Staging.MIN_BYTES || bytes > Staging.MAX_BYTES) {
                throw new TypeConversionException("'" + text + "' is not from " + ByteSize.format(Staging.MIN_BYTES)
                        + " to " + ByteSize.format(Staging.MAX_BYTES));
            }
            return bytes;
        }
    }

    static Duration seconds(String text) {
        return Duration.ofSeconds(upTo((int) Duration.ofDays(1).toSeconds(), text));
    }

    /** It resolves no name, which may mean something only where the servers run. */
    static InetSocketAddress listener(String text) {
        Matcher parts = LISTENER.matcher(text);
        if (!parts.matches()) {
            throw new TypeConversionException("'" + text + "' is not like 9464, 0.0.0.0:9464 or [::1]:9464");
        }
        String host = parts.group(1) != null ? parts.group(1) : parts.group(2);
        return InetSocketAddress.createUnresolved(host != null ? host : "127.0.0.1", upTo(LAST_PORT, parts.group(3)));
    }

    private static int upTo(int most, String text) {
        if (!text.matches("0*[1-9][0-9]{0,5}") || Integer.parseInt(text) > most) {
            throw new TypeConversionException("'" + text + "' is not a number from 1 to " + most);
        }
        return Integer.parseInt(text);
    }

    static <T> T read(Function<String, T> parser, String text) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }
}
