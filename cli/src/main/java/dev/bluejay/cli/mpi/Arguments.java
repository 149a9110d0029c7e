package dev.bluejay.cli.mpi;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Words for an mpirun. Options are named by a regular expression, without their one or two dashes. */
public record Arguments(List<String> words) {
    /** The options of Open MPI that take a parameter's name and its value. */
    static final String MCA = "g?o?mca|prtemca|g?pmixmca";

    public boolean has(String names) {
        return find(names).isPresent();
    }

    /** The first such option, as it was written. */
    public Optional<String> find(String names) {
        return words.stream().filter(word -> is(word, names)).findFirst();
    }

    /** The first value of each such option, whether it follows a blank or an equals sign. */
    public Stream<String> values(String names) {
        return IntStream.range(0, words.size())
                .filter(index -> is(words.get(index), names))
                .boxed()
                .flatMap(index -> words.get(index).contains("=")
                        ? Stream.of(words.get(index).split("=", 2)[1])
                        : words.stream().skip(index + 1).limit(1));
    }

    /** The first value that is a count. A launcher refuses any other itself. */
    static OptionalInt count(Stream<String> values) {
        return values.filter(value -> value.matches("[1-9][0-9]{0,5}"))
                .mapToInt(Integer::parseInt)
                .findFirst();
    }

    /** The values that {@code --mca} gives to the parameters of these names. */
    Stream<String> parameters(String names) {
        return IntStream.range(2, words.size())
                .filter(index ->
                        is(words.get(index - 2), MCA) && words.get(index - 1).matches(names))
                .mapToObj(words::get);
    }

    boolean hasParameter(String names) {
        return parameters(names).findAny().isPresent();
    }

    /** Leaves out these options, each with so many values. */
    Arguments without(String names, int values) {
        List<String> kept = new ArrayList<>();
        for (int index = 0; index < words.size(); index++) {
            if (!is(words.get(index), names)) {
                kept.add(words.get(index));
            } else if (!words.get(index).contains("=")) {
                index += values;
            }
        }
        return new Arguments(kept);
    }

    private static boolean is(String word, String names) {
        return word.matches("(?s)--?(" + names + ")(=.*)?");
    }
}
