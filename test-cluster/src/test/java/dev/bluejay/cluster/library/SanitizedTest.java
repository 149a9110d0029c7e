package dev.bluejay.cluster.library;

import org.junit.jupiter.api.Tag;

/** The library and the cases under AddressSanitizer and UBSan, either of which ends a rank at its first finding. */
@Tag("long")
class SanitizedTest extends CallsContract {
    SanitizedTest() {
        super(Build.SANITIZED);
    }
}
