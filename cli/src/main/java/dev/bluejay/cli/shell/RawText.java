package dev.bluejay.cli.shell;

import static dev.bluejay.cli.shell.LaunchException.attempt;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Arguments, variables and file names are bytes, and Java loses those that are no text in the locale. Here each such
 * byte is kept as a lone surrogate, as Python keeps it, and {@link Shell#quote} writes it out again.
 */
public final class RawText {
    /** One such byte. */
    static final Pattern BYTE = Pattern.compile("[\\x{DC00}-\\x{DCFF}]");

    private static final int FIRST_SURROGATE = 0xDC00;
    private static final Charset CHARSET = Charset.forName(System.getProperty("native.encoding"));

    private RawText() {}

    /** This process's arguments, given what Java has made of them. */
    public static String[] arguments(String[] decoded) {
        if (Stream.of(decoded).noneMatch(word -> word.contains("\uFFFD"))) {
            return decoded;
        }
        List<String> all = read("cmdline");
        return all.subList(all.size() - decoded.length, all.size()).toArray(String[]::new);
    }

    /** This process's variables. */
    public static Map<String, String> environment() {
        Map<String, String> variables = new TreeMap<>();
        for (String setting : read("environ")) {
            int sign = setting.indexOf('=');
            if (sign > 0) {
                variables.putIfAbsent(setting.substring(0, sign), setting.substring(sign + 1));
            }
        }
        return variables;
    }

    /** Only a URI can give a path any byte. */
    public static Path path(String name) {
        if (!hasBytes(name)) {
            return Path.of(name);
        }
        String escaped = HexFormat.of().withPrefix("%").formatHex(encode(name));
        Path absolute = Path.of(URI.create(("file:///" + escaped.replace("%2f", "/")).replaceAll("(?<=///)/+", "")));
        return name.startsWith("/") ? absolute : absolute.subpath(0, absolute.getNameCount());
    }

    /** The absolute name of a file. */
    public static String nameOf(Path file) {
        String escaped = file.toUri().getRawPath().replace("+", "%2B");
        return decode(URLDecoder.decode(escaped, ISO_8859_1).getBytes(ISO_8859_1));
    }

    /** The command in a form that Java can start. */
    static List<String> startable(List<String> command) {
        return command.stream().anyMatch(RawText::hasBytes)
                ? List.of("/bin/sh", "-c", "exec " + Shell.quote(command))
                : command;
    }

    static String decode(byte[] bytes) {
        CharsetDecoder decoder = CHARSET.newDecoder();
        ByteBuffer input = ByteBuffer.wrap(bytes);
        CharBuffer text = CharBuffer.allocate(2 * bytes.length);
        while (decoder.decode(input, text, true).isError()) {
            text.put((char) (FIRST_SURROGATE + Byte.toUnsignedInt(input.get())));
        }
        return text.flip().toString();
    }

    private static byte[] encode(String text) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        text.codePoints().mapToObj(Character::toString).forEach(letter -> {
            if (hasBytes(letter)) {
                bytes.write(letter.charAt(0) - FIRST_SURROGATE);
            } else {
                bytes.writeBytes(letter.getBytes(CHARSET));
            }
        });
        return bytes.toByteArray();
    }

    private static boolean hasBytes(String text) {
        return BYTE.matcher(text).find();
    }

    /** Each word of the file ends with a zero byte. */
    private static List<String> read(String name) {
        Path file = Path.of("/proc/self", name);
        List<String> words = List.of(
                decode(attempt("read " + file, () -> Files.readAllBytes(file))).split("\0", -1));
        return words.subList(0, words.size() - 1);
    }
}
