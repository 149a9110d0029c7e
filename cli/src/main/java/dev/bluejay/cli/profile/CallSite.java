package dev.bluejay.cli.profile;

import dev.bluejay.cli.shell.Programs;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a program makes a call.
 *
 * @param object the path of the program or library; empty if the rank could not tell
 * @param offset of the return address, as the object's symbols count
 */
record CallSite(String object, long offset) {
    private static final Pattern FUNCTION_AND_LINE =
            Pattern.compile("(?m)^(.+)\n(?:.*/)?([^/?\n]+:[1-9][0-9]*)(?: .*)?$");
    private static final Pattern SYMBOL = Pattern.compile("(\\p{XDigit}{16}) (\\p{XDigit}{16}) [tTwW] (.+)");

    /** The function and line, as far as this machine has the object, its symbols and binutils. */
    String describe() {
        Optional<String> named = !isHere()
                ? Optional.empty()
                : findLine().or(() -> findFunction().map(function -> function + " in " + address()));
        return named.map(CallSite::printable).orElseGet(this::address);
    }

    String address() {
        String name = object.substring(object.lastIndexOf('/') + 1);
        return name.isEmpty() ? "an unknown site" : printable(name) + "+0x" + Long.toHexString(offset);
    }

    private static String printable(String name) {
        return name.replaceAll("\\p{C}", "?");
    }

    private boolean isHere() {
        try {
            return object.startsWith("/") && Files.isRegularFile(Path.of(object));
        } catch (InvalidPathException _) {
            return false;
        }
    }

    /** The return address itself may belong to the next line. */
    private Optional<String> findLine() {
        Matcher found = FUNCTION_AND_LINE.matcher(
                Programs.ask(List.of("addr2line", "-f", "-C", "-e", object, Long.toHexString(offset - 1))));
        return found.find()
                ? Optional.of(withoutParameters(found.group(1)) + " at " + found.group(2))
                : Optional.empty();
    }

    /** With no lines to go by, addr2line names the nearest symbol, even one that ends before the address. */
    private Optional<String> findFunction() {
        return Stream.of("--defined-only", "--dynamic")
                .flatMap(table ->
                        Programs.ask(List.of("nm", "-S", "-C", table, object)).lines())
                .map(SYMBOL::matcher)
                .filter(symbol -> symbol.matches() && isWithin(symbol.group(1), symbol.group(2)))
                .map(symbol -> withoutParameters(symbol.group(3)))
                .findFirst();
    }

    private boolean isWithin(String start, String size) {
        return Long.compareUnsigned(offset - 1 - Long.parseUnsignedLong(start, 16), Long.parseUnsignedLong(size, 16))
                < 0;
    }

    private static String withoutParameters(String function) {
        return function.replace("(anonymous namespace)::", "").replaceFirst("(?<!operator)\\(.*", "");
    }
}
