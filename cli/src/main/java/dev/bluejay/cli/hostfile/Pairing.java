package dev.bluejay.cli.hostfile;

import java.util.List;

/** Knows each host's DPU. */
public interface Pairing {
    String HOST = "{host}";

    Dpu dpuOf(Host host);

    /**
     * Names DPUs by a pattern such as {@code {host}-bf}. A host's domain stays last, unless the pattern has its own.
     */
    static Pairing byPattern(String pattern) {
        String origin = "--dpu-pattern";
        if (!pattern.contains(HOST)) {
            throw new HostfileException(
                    origin, MachineName.show(pattern) + " must contain " + HOST + ", as in " + HOST + "-bf");
        }
        boolean hasDomain = pattern.indexOf('.', pattern.indexOf(HOST)) >= 0;
        return host -> {
            String shortName = MachineName.shortOf(host.name());
            String domain = hasDomain ? "" : host.name().substring(shortName.length());
            return Dpu.parse(pattern.replace(HOST, shortName) + domain, List.of(), origin);
        };
    }
}
