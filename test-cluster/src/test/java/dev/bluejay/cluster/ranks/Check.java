package dev.bluejay.cluster.ranks;

/** Assertions for ranks, which have no test library on their class path. */
final class Check {
    interface Action {
        void run() throws Exception;
    }

    private Check() {}

    static void that(boolean condition, String claim) {
        if (!condition) {
            throw new AssertionError("expected that " + claim);
        }
    }

    static void contains(String text, String part) {
        that(text != null && text.contains(part), "'" + text + "' contains '" + part + "'");
    }

    static void fails(Class<? extends RuntimeException> type, String cause, Action action) {
        try {
            action.run();
        } catch (Exception e) {
            that(type.isInstance(e), e + " is a " + type.getSimpleName());
            contains(e.getMessage(), cause);
            return;
        }
        throw new AssertionError("expected a failure with '" + cause + "'");
    }
}
