package dev.bluejay.transport;

/** Where a server listens, written {@code PROVIDER://ENDPOINT}, as in {@code rdmacm://192.0.2.1:7471}. */
public record Address(String provider, String endpoint) {
    private static final String SEPARATOR = "://";

    /** Reads what {@link #toString} writes. */
    public static Address parse(String text) {
        int separator = text.indexOf(SEPARATOR);
        if (separator <= 0 || separator + SEPARATOR.length() == text.length()) {
            throw new TransportException(
                    "'" + text + "' is not a server address such as rdmacm://192.0.2.1:7471 or local://NAME");
        }
        return new Address(text.substring(0, separator), text.substring(separator + SEPARATOR.length()));
    }

    @Override
    public String toString() {
        return provider + SEPARATOR + endpoint;
    }
}
