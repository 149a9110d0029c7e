package dev.bluejay.cli.bench;

import static dev.bluejay.cli.bench.Quartiles.decimal;

import java.math.BigDecimal;
import java.util.Optional;
import java.util.Scanner;

/** The time of one call on an ordinary request, past libbluejay, and what that adds. */
record WaitCost(Call call, Moment moment, BigDecimal hostNs, BigDecimal addedNs) {
    enum Call implements Keyed {
        TEST,
        WAIT
    }

    /** Before the first alltoall, while one is open, and after the last. */
    enum Moment implements Keyed {
        BEFORE,
        DURING,
        AFTER
    }

    static Optional<WaitCost> parse(String line) {
        if (!line.matches("wait-cost \\w+ \\w+( \\d+){3}")) {
            return Optional.empty();
        }
        Scanner words = new Scanner(line).skip("wait-cost");
        Call call = Call.valueOf(words.next());
        Moment moment = Moment.valueOf(words.next());
        double calls = words.nextInt();
        double hostNs = words.nextLong() / calls;
        return Optional.of(new WaitCost(call, moment, decimal(hostNs), decimal(words.nextLong() / calls - hostNs)));
    }
}
