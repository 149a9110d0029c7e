package dev.bluejay.cli.doctor;

import dev.bluejay.cli.devices.Chooser;
import dev.bluejay.cli.devices.Libfabric;
import dev.bluejay.cli.devices.ListenChoice;
import dev.bluejay.cli.devices.Machine;
import dev.bluejay.cli.devices.TransportChoice;
import dev.bluejay.cli.devices.TransportOptions;
import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.site.Role;
import dev.bluejay.transport.TransportException;
import dev.bluejay.transport.TransportKind.Trait;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The checks that one machine can make of itself. */
public final class MachineChecks {
    /** The default bound on a rank's cached registrations. */
    private static final long HOST_PINNED_BYTES = 1L << 30;

    private final Machine machine = Machine.read();
    private final TransportOptions transportOptions;
    private final TransportChoice transport;
    private final long pinnedBytes;
    private final Role role;

    /**
     * The options are those of the servers. A host's devices follow from its routes, so it heeds only the transport.
     */
    public MachineChecks(Role role, TransportOptions asked, long stagingBytes) {
        this.role = role;
        transport = new Chooser(machine, asked).transport(false);
        transportOptions = role == Role.SERVERS ? asked : TransportOptions.NONE;
        pinnedBytes = role == Role.SERVERS ? stagingBytes : HOST_PINNED_BYTES;
    }

    /** The launcher is that of the role. A machine that emulates nodes also starts hosts, with a launcher of theirs. */
    public List<Finding> findings(Launcher launcher, @Nullable Launcher emulatedHosts) {
        List<Finding> findings = new ArrayList<>();
        findings.add(Finding.ok(
                "version",
                Installation.version() + ", on Java " + Runtime.version().feature() + " for "
                        + System.getProperty("os.arch")));
        if (emulatedHosts != null) {
            findings.addAll(MpiChecks.checkForHosts(emulatedHosts));
        }
        if (role == Role.HOSTS) {
            findings.addAll(MpiChecks.checkForHosts(launcher));
        } else {
            findings.add(
                    MpiChecks.checkForServers(launcher, emulatedHosts == null ? MpiChecks.SUBJECT : "servers' MPI"));
            findings.add(MpiChecks.checkBindings());
        }
        boolean rdma = transport.has(Trait.RDMA);
        if (!rdma) {
            findings.add(checkUnusedRdma());
        }
        findings.add(checkTransport());
        MemoryChecks memory = MemoryChecks.read();
        findings.add(memory.checkLocking(rdma, pinnedBytes));
        findings.add(memory.checkPages());
        return findings;
    }

    private Finding checkTransport() {
        try {
            Libfabric.check(transport);
            ListenChoice choice = new Chooser(machine, transportOptions).addresses(transport);
            String where = choice.listeners().isEmpty() ? "" : ", at " + choice.describeListeners();
            return Finding.ok("transport", transport.provider() + where);
        } catch (TransportException e) {
            return Finding.fail("transport", e.getMessage() + "; see bluejay devices, or choose another --transport");
        }
    }

    private Finding checkUnusedRdma() {
        try {
            ListenChoice choice = new Chooser(machine, TransportOptions.NONE).addresses(TransportChoice.overRdma(""));
            return Finding.ok("RDMA", "usable at " + choice.describeListeners() + ", but not used");
        } catch (TransportException e) {
            return Finding.warn(
                    "RDMA",
                    e.getMessage()
                            + ", so data moves on the processors; if there is a NIC, load its driver and give its port an IP address");
        }
    }
}
