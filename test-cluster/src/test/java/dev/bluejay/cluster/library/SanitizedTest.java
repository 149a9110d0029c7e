package dev.bluejay.cluster.library;

/** The library and the cases under AddressSanitizer and UBSan, either of which ends a rank at its first finding. */
class SanitizedTest extends CallsContract {
    SanitizedTest() {
        super(Build.SANITIZED);
    }
}
