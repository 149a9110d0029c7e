package dev.bluejay.cli;

import dev.bluejay.cli.devices.DeviceReport;
import dev.bluejay.cli.devices.DeviceReportJson;
import dev.bluejay.cli.devices.DeviceReportText;
import dev.bluejay.cli.devices.Libfabric;
import dev.bluejay.cli.devices.Machine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "devices",
        description = {
            "Lists RDMA ports, libfabric providers and socket interfaces, and what serve would choose.",
            "Run it where the servers will run."
        },
        footer = "  ssh dpu1 bluejay devices")
final class DevicesCommand implements Runnable {
    @Option(names = "--json", description = "Print one JSON object, with each port's whole GID table.")
    private boolean json;

    @Override
    public void run() {
        DeviceReport report = new DeviceReport(Machine.read(), Libfabric.read());
        System.out.print(json ? DeviceReportJson.render(report) : DeviceReportText.render(report));
    }
}
