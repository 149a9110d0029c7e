package dev.bluejay.cluster.soak;

/** Judges a run by what it says and when. Each method throws a {@link SoakFailure} at what should not be. */
interface Verdict {
    void onReport(RankReport report, long nowNs);

    /** Takes a line from the launcher, a server or MPI. */
    void onLog(String line);

    /** Every line that came before this time has been given. */
    void onTime(long nowNs);

    void onExit(int status);

    default void onLine(String line, long nowNs) {
        RankReport.parse(line).ifPresentOrElse(report -> onReport(report, nowNs), () -> onLog(line));
    }
}
