package dev.bluejay.cli.doctor;

import static dev.bluejay.cli.shell.LaunchException.attempt;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.slurm.Task;
import dev.bluejay.cli.units.ByteSize;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the kernel gives this process, and so any that is started the same way.
 *
 * @param lockableBytes {@code Long.MAX_VALUE} if no limit applies
 */
record MemoryChecks(long pageBytes, long lockableBytes) {
    /** The libraries are linked for pages of up to this size. */
    private static final long LARGEST_PAGE_BYTES = 64 << 10;

    private static final int CAP_IPC_LOCK = 14;
    private static final String REMEDY = Task.find().isPresent()
            ? "; Slurm hands on the limit under which the job was submitted, up to slurmd's own, so raise that with"
                    + " ulimit -l, or have the site set LimitMEMLOCK=infinity and PropagateResourceLimitsExcept=MEMLOCK"
            : "; set memlock to unlimited in /etc/security/limits.conf and log in again";

    static MemoryChecks read() {
        String limit = find("limits", "Max locked memory +(\\S+)");
        boolean capable = (Long.parseUnsignedLong(find("status", "CapEff:\\s+(\\w+)"), 16) >> CAP_IPC_LOCK & 1) == 1;
        // A capability counts only in the first user namespace, which maps every id.
        boolean exempt = capable && find("uid_map", "(\\d+)\\n").equals("4294967295");
        return new MemoryChecks(
                Long.parseLong(find("smaps", "KernelPageSize: +(\\d+)")) << 10,
                exempt || limit.equals("unlimited") ? Long.MAX_VALUE : Long.parseLong(limit));
    }

    Finding checkPages() {
        String size = ByteSize.format(pageBytes);
        return pageBytes <= LARGEST_PAGE_BYTES
                ? Finding.ok("page size", size)
                : Finding.fail("page size", size + "; boot a kernel with pages of at most 64 KiB");
    }

    /** Lanes and MPI pin memory too, so there should be room for twice what Bluejay means to. */
    Finding checkLocking(boolean rdma, long wantedBytes) {
        if (lockableBytes == Long.MAX_VALUE) {
            return Finding.ok("locked memory", "no limit");
        }
        String limit = "the limit is " + ByteSize.format(lockableBytes);
        if (lockableBytes >= 2 * wantedBytes) {
            return Finding.ok("locked memory", limit);
        }
        String need = ByteSize.format(2 * wantedBytes) + REMEDY;
        return rdma
                ? Finding.fail("locked memory", limit + ", and RDMA should have " + need)
                : Finding.warn(
                        "locked memory", limit + ", which this transport does not mind, but RDMA should have " + need);
    }

    private static String find(String file, String regex) {
        Path path = Path.of("/proc/self", file);
        Matcher found =
                Pattern.compile(regex).matcher(attempt("read " + path, () -> Files.readString(path, ISO_8859_1)));
        if (!found.find()) {
            throw new LaunchException("cannot make sense of " + path);
        }
        return found.group(1);
    }
}
