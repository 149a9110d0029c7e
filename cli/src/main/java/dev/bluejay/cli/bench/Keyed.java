package dev.bluejay.cli.bench;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** An enum whose constants programs read, in JSON and CSV, by their names in lower case. */
interface Keyed {
    String name();

    @JsonValue
    default String key() {
        return name().toLowerCase(Locale.ROOT);
    }
}
