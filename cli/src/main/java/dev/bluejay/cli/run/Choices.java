package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.LaunchException;
import java.util.Locale;

/** Variables that name one constant of an enum. */
final class Choices {
    private Choices() {}

    /** An empty variable counts as unset. {@code allowed} lists the choices for the user. */
    static <E extends Enum<E>> E fromEnvironment(String variable, E unset, String allowed) {
        String name = System.getenv().getOrDefault(variable, "");
        try {
            return name.isEmpty() ? unset : Enum.valueOf(unset.getDeclaringClass(), name.toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException _) {
            throw new LaunchException(variable + " is '" + name + "', but must be " + allowed);
        }
    }
}
