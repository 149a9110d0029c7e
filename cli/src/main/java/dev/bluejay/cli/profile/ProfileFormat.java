package dev.bluejay.cli.profile;

import dev.bluejay.cli.output.Json;
import dev.bluejay.cli.output.Outputs;

/** A way to write a profile. */
public enum ProfileFormat implements Outputs.Form<Profile> {
    TABLE,
    JSON,
    PLOT;

    @Override
    public String render(Profile profile) {
        return switch (this) {
            case TABLE -> ProfileTable.render(profile);
            case JSON -> Json.treeOf(profile).toPrettyString() + "\n";
            case PLOT -> ProfileChart.render(profile);
        };
    }
}
