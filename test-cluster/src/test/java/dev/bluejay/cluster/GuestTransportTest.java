package dev.bluejay.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.ClassArchive;
import dev.bluejay.cluster.harness.Guest;
import dev.bluejay.cluster.harness.InGuest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.platform.console.ConsoleLauncher;

/** Runs those tests of native-rdmacm that need a device. They come last, since some spoil the guest's network. */
@InGuest
@Order(Integer.MAX_VALUE)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class GuestTransportTest {
    private static final Path MODULE = Checkout.ROOT.resolve("native-rdmacm");
    private static final String CLASS = "--select-class=dev.bluejay.transport.";
    private static final String METHOD = "--select-method=dev.bluejay.transport.";
    private static final ClassArchive CLASSES = new ClassArchive(
            Checkout.ROOT.resolve("test-cluster/target/transport-tests.jsa"),
            Stream.of(System.getProperty("java.class.path").split(":", -1))
                    .filter(jar -> jar.matches(".*/(junit|opentest|assertj|awaitility|hamcrest)[^/]*jar"))
                    .collect(joining(":", Checkout.INSTALLATION + "/lib/bluejay-transport.jar:", "")));

    @BeforeAll
    static void archiveClasses() {
        if (!CLASSES.isFresh()) {
            CLASSES.makeFrom(new ProcessBuilder(junit(
                            List.of(),
                            METHOD + "LocalTransportTest#transfersGoOnWhileNotificationsAreDeclined",
                            METHOD + "LocalTransportTest#losesTheLaneOnAWrongKey"))
                    .directory(MODULE.toFile()));
        }
    }

    @AfterAll
    static void discardGuest() {
        Guest.discard();
    }

    @Test
    void keepsTheContractOnRealVerbs() {
        assertPassInGuest(50, CLASS + "RdmacmTransportTest");
    }

    @Test
    @Tag("long")
    @Order(Integer.MAX_VALUE)
    void usesTwoDevicesAndNoticesACutLink() {
        assertPassInGuest(50, CLASS + "GuestDevices");
    }

    @Test
    @Tag("long")
    void holdsNoMoreAfterAThousandConnects() {
        assertPassInGuest(1000, METHOD + "RdmacmTransportTest#holdsNoMoreAfterManyConnectsHaveEndedInEveryWay");
    }

    @Test
    @Tag("long")
    void keepsTheContractOnLibfabricsVerbs() {
        assertPassInGuest(50, CLASS + "OfiVerbsTransportTest");
    }

    private static void assertPassInGuest(int connects, String... selectors) {
        List<String> properties = List.of("-Dbluejay.inGuest=true", "-Dbluejay.connects=" + connects);

        String report = Guest.run(MODULE, junit(properties, selectors))
                .assertSucceeded()
                .out();

        System.out.print(report);
        assertThat(report).contains(" 0 tests skipped", " 0 tests aborted", " 0 tests failed");
    }

    private static List<String> junit(List<String> properties, String... selectors) {
        List<String> command = new ArrayList<>(List.of(Checkout.JAVA));
        command.addAll(CLASSES.options(MODULE.resolve("target/test-classes")));
        command.addAll(properties);
        command.addAll(List.of(ConsoleLauncher.class.getName(), "execute", "--fail-if-no-tests"));
        command.addAll(List.of("--disable-banner", "--disable-ansi-colors"));
        command.addAll(List.of(selectors));
        return command;
    }
}
