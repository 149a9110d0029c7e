package dev.bluejay.cli.bench;

import java.util.List;

/** Made-up samples whose figures are easy to work out. */
final class Examples {
    static final String PLACEMENT = "2 ranks on 2 nodes, hosts on <0,1> & servers on \"2\"";

    private static final String LINES = """
            ALLTOALL 1024 OPEN_MPI PURE 100000 90000 500000
            ALLTOALL 1024 OPEN_MPI OVERALL 200000
            ALLTOALL 1024 OPEN_MPI EXPOSED 120000
            ALLTOALL 1024 OPEN_MPI POSTING 9000
            ALLTOALL 1024 OPEN_MPI OVERALL_CPU 90000
            ALLTOALL 1024 OPEN_MPI WORK 99000
            ALLTOALL 1024 OPEN_MPI WORK_CPU 50000
            ALLTOALL 1024 OPEN_MPI OFFLOADED_CALLS 0 0 0
            ALLTOALL 1024 BLUEJAY PURE 110000 120000 130000
            ALLTOALL 1024 BLUEJAY OVERALL 75000 125000 275000
            ALLTOALL 1024 BLUEJAY EXPOSED 12000
            ALLTOALL 1024 BLUEJAY POSTING 2000
            ALLTOALL 1024 BLUEJAY OVERALL_CPU 57000
            ALLTOALL 1024 BLUEJAY OFFLOADED_CALLS 1 1 1
            ALLTOALL 1024 OPEN_MPI_JAVA PURE 400000
            ALLTOALL 1024 OPEN_MPI_JAVA OVERALL 800000
            ALLTOALL 1024 BLUEJAY_JAVA PURE 200000
            ALLTOALL 1024 BLUEJAY_JAVA OVERALL 400000
            TRANSPOSE 4096 OPEN_MPI PURE 30000000
            TRANSPOSE 4096 OPEN_MPI WORK 31000000
            TRANSPOSE 4096 OPEN_MPI OVERALL 60000000
            """;

    /** The chain is the quicker alone, and the default with work. */
    private static final String BROADCAST_LINES = """
            BROADCAST 1024 OPEN_MPI PURE 300000
            BROADCAST 1024 OPEN_MPI OVERALL 320000
            BROADCAST 1024 OPEN_MPI WORK 99000
            BROADCAST 1024 OPEN_MPI_CHAIN PURE 100000
            BROADCAST 1024 OPEN_MPI_CHAIN OVERALL 400000
            BROADCAST 1024 BLUEJAY PURE 125000
            BROADCAST 1024 BLUEJAY OVERALL 160000
            BROADCAST 1024 BLUEJAY_PERSISTENT PURE 100000
            BROADCAST 1024 BLUEJAY_PERSISTENT OVERALL 128000
            BROADCAST 1024 BLUEJAY_PERSISTENT START 2500
            BROADCAST 1024 BLUEJAY_PERSISTENT OFFLOADED_CALLS 1
            BROADCAST 1024 OPEN_MPI_AGAIN PURE 400000
            BROADCAST 1024 OPEN_MPI_CHAIN_AGAIN PURE 200000
            BROADCAST 1024 BLUEJAY_STAGED PURE 600000
            """;

    private Examples() {}

    static Report report() {
        return reportOf("MPI_Ialltoall", LINES);
    }

    static Report broadcastReport() {
        return reportOf("MPI_Ibcast", BROADCAST_LINES);
    }

    private static Report reportOf(String call, String lines) {
        Samples samples = new Samples();
        lines.lines().map(line -> List.of(line.split(" ", -1))).forEach(words -> {
            for (String value : words.subList(4, words.size())) {
                String line = "sample " + String.join(" ", words.subList(0, 4)) + " " + value;
                Sample sample = Sample.parse(line).orElseThrow();
                samples.add(sample.series(), sample.value());
            }
        });
        return new Report("local", PLACEMENT, true, "Open MPI", "always", call, 3000, samples.rows());
    }
}
