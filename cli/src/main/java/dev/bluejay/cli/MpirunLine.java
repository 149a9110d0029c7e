package dev.bluejay.cli;

import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.hostfile.HostList;
import dev.bluejay.cli.hostfile.HostfileException;
import dev.bluejay.cli.mpi.MpirunOption;
import dev.bluejay.cli.mpi.Section;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;

/**
 * Reads a command line in mpirun's form, and sets the command's own options aside for picocli. That would take {@code
 * -xml} for {@code -x ml}, and knows nothing of colons.
 */
final class MpirunLine {
    private static final String COLON = ":";
    private static final String END_OF_OPTIONS = "--";
    private static final String COUNT = "--?(np?|c)|--ranks";
    private static final String HOSTS = "--?(H|hosts?)";
    private static final String HOSTFILE = "--?(hostfile|machinefile)|-f";

    /** As in {@code -n4} and {@code -qn 4}. */
    private static final String JOINED_LETTERS = "-[qhV]*(n=?[0-9]*)?";

    /** Among words that zero bytes part. */
    private static final Pattern COUNT_BEFORE_A_WORD = Pattern.compile("(^|\0)((" + COUNT + ")[=\0]|-n)[0-9]+\0");

    private final CommandSpec spec;
    private final Deque<String> words;
    private final List<String> own = new ArrayList<>();
    private final List<Section> sections = new ArrayList<>();
    private final List<String> passed = new ArrayList<>();
    private final Set<String> warnings = new LinkedHashSet<>();

    // Of the section that is being read.
    private final List<Host> hosts = new ArrayList<>();
    private final List<String> options = new ArrayList<>();
    private OptionalInt ranks = OptionalInt.empty();

    MpirunLine(CommandSpec spec, List<String> line) {
        this.spec = spec;
        words = new ArrayDeque<>(line);
        do {
            readSection();
        } while (words.poll() != null);
        if (sections.size() > 1) {
            sections.forEach(this::checkJoined);
        }
    }

    /** The command's own options, wherever they stood. */
    List<String> own() {
        return own;
    }

    List<Section> sections() {
        return sections;
    }

    /** The names of the options that are for the launcher. */
    List<String> passed() {
        return passed;
    }

    Set<String> warnings() {
        return warnings;
    }

    private void readSection() {
        while (!words.isEmpty()
                && words.getFirst().matches("(?s)-.+")
                && !words.getFirst().equals(END_OF_OPTIONS)) {
            readOption(words.pop());
        }
        boolean verbatim = END_OF_OPTIONS.equals(words.peek());
        if (verbatim) {
            words.pop();
        }
        List<String> command = new ArrayList<>();
        while (!words.isEmpty()) {
            if (words.getFirst().equals(COLON)) {
                boolean joins = isBeforeAProgram();
                if (joins && !verbatim) {
                    break;
                }
                if (joins) {
                    warnings.add("after --, ':' and all that follows are arguments; leave out -- to join programs");
                } else if (!verbatim) {
                    warnings.add("':' is taken as an argument, since no -n RANKS PROGRAM follows it; put -- before the"
                            + " program to say so, or give each program its -n");
                }
            }
            verbatim |= words.getFirst().equals(END_OF_OPTIONS);
            command.add(words.pop());
        }
        sections.add(new Section(ranks, List.copyOf(hosts), List.copyOf(options), command));
        ranks = OptionalInt.empty();
        hosts.clear();
        options.clear();
    }

    /** Whether options with a number of ranks follow the colon, and then a program. Not so in sort -t : -n file. */
    private boolean isBeforeAProgram() {
        List<String> next =
                words.stream().skip(1).takeWhile(word -> !word.equals(COLON)).toList();
        return !next.isEmpty()
                && next.getFirst().startsWith("-")
                && COUNT_BEFORE_A_WORD.matcher(String.join("\0", next)).find();
    }

    private void readOption(String word) {
        String[] sides = word.split("=", 2);
        String name = sides[0];
        OptionSpec ours = spec.optionsMap().get(name);
        if (word.matches(JOINED_LETTERS) && word.length() > 2 && !name.equals("-n")) {
            splitLetters(word);
        } else if (name.matches(COUNT)) {
            readCount(name, valueOf(sides));
        } else if (name.matches(HOSTS)) {
            String list = valueOf(sides);
            hosts.addAll(convert(name, () -> HostList.parse(name, list)));
        } else if (name.matches(HOSTFILE) && !sections.isEmpty()) {
            throw mistake(name + " cannot be honoured after a ':'; give one for all programs, and choose with -H");
        } else if (ours != null) {
            own.add(word);
            if (ours.arity().min() > 0 && sides.length == 1 && !words.isEmpty()) {
                own.add(words.pop());
            }
        } else if (name.matches(HOSTFILE)) {
            own.add("--hostfile=" + valueOf(sides));
        } else {
            MpirunOption.named(name).ifPresentOrElse(option -> pass(option, sides), () -> refuse(name, word));
        }
    }

    private void splitLetters(String word) {
        words.push(word.charAt(1) == 'n' ? word.substring(2) : "-" + word.substring(2));
        words.push(word.substring(0, 2));
    }

    private void readCount(String name, String value) {
        if (ranks.isPresent()) {
            throw mistake(name + " gives a program's number of ranks a second time");
        }
        ranks = OptionalInt.of(convert(name, () -> new Converters.Positive().convert(value)));
    }

    private void pass(MpirunOption option, String[] sides) {
        passed.add(sides[0]);
        options.add(sides[0]);
        if (option.values() == 0 && sides.length > 1) {
            throw mistake(sides[0] + " takes no value");
        }
        if (option.values() > 0) {
            options.add(valueOf(sides));
            if (option.valuesFrom(options.getLast()) > 1) {
                options.add(next(sides[0] + " needs a name and a value"));
            }
        }
    }

    /** Of a long option that it does not know, picocli can say what may have been meant. */
    private void refuse(String name, String word) {
        MpirunOption.obstacleTo(name).ifPresent(obstacle -> {
            throw mistake(name + " cannot be honoured: " + obstacle);
        });
        if (!name.startsWith("--")) {
            throw mistake("Unknown option: '" + name + "'; if it is mpirun's, give it in --mpirun-args");
        }
        own.add(word);
    }

    private void checkJoined(Section section) {
        if (section.command().isEmpty()) {
            throw mistake("a program is missing beside a ':'");
        }
        if (section.ranks().isEmpty()) {
            throw mistake("give " + section.command().getFirst() + " its -n RANKS, as ':' joins it to another program");
        }
    }

    private String valueOf(String[] sides) {
        return sides.length > 1 ? sides[1] : next(sides[0] + " needs a value");
    }

    private String next(String ifMissing) {
        if (words.isEmpty() || words.getFirst().equals(END_OF_OPTIONS)) {
            throw mistake(ifMissing);
        }
        return words.pop();
    }

    private <T> T convert(String name, Supplier<T> converter) {
        try {
            return converter.get();
        } catch (TypeConversionException e) {
            throw mistake(name + ": " + e.getMessage());
        } catch (HostfileException e) {
            throw mistake(String.valueOf(e.getMessage()));
        }
    }

    private ParameterException mistake(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
