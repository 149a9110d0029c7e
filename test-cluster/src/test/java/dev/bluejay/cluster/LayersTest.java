package dev.bluejay.cluster;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.bluejay.server.Server;
import dev.bluejay.server.route.staged.StagedRoute;
import dev.bluejay.transport.Access;
import dev.bluejay.transport.NativeTransport;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rooms of the Java source. scripts/check-c-layers does the same for C. */
class LayersTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.bluejay");

    /** What each module may use. */
    private static final Map<String, String> MODULES = Map.of(
            "protocol", "",
            "transport", "",
            "server", "protocol transport",
            "client", "protocol transport",
            "cli", "protocol transport server client");

    /** What each room may use of its module, beside the rooms that it lies within. A module's top may use all. */
    private static final Map<String, String> SERVER_ROOMS = Map.ofEntries(
            entry("collective", ""),
            entry("cluster", "collective"),
            entry("mpi", "cluster"),
            entry("event", "cluster"),
            entry("order", "cluster collective"),
            entry("session", "cluster event"),
            entry("ballot", "cluster session"),
            entry("route", "cluster collective event order session"),
            entry("route.staged", "cluster collective event order session"),
            entry("route.direct", "cluster collective event order session"),
            entry("group", "cluster collective event order session route"),
            entry("observe", "cluster event route observe.proto"),
            entry("observe.proto", ""),
            entry("observe.status", "cluster collective group route session observe.proto"),
            entry("observe.metrics", "observe.status observe.proto"),
            entry("observe.trace", "cluster event observe.proto"));

    private static final Map<String, String> COMMAND_ROOMS = Map.ofEntries(
            entry("units", ""),
            entry("hostfile", ""),
            entry("devices", "units"),
            entry("shell", ""),
            entry("status", "units devices"),
            entry("mpi", "hostfile shell"),
            entry("run", "units hostfile devices shell mpi status"),
            entry("site", "units hostfile devices shell mpi run"),
            entry("site.emulated", "units hostfile devices shell mpi run"),
            entry("site.remote", "units hostfile devices shell mpi run"),
            entry("site.slurm", "hostfile shell mpi run site.remote"),
            entry("doctor", "units hostfile devices shell mpi run site site.remote site.slurm"),
            entry("output", "shell"),
            entry("profile", "units shell run output"),
            entry("bench", "units devices shell output mpi run"));

    @Test
    void modulesDependOneWay() {
        assertThat(PRODUCT).allSatisfy(type -> assertThat(MODULES).containsKey(moduleOf(type)));
        assertThat(PRODUCT.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> use.getTargetClass().getName().startsWith("dev.bluejay."))
                        .filter(use ->
                                !mayUse(MODULES, moduleOf(use.getOriginClass()), moduleOf(use.getTargetClass()))))
                .isEmpty();
    }

    @Test
    void theServersRoomsDependOneWay() {
        assertRooms("dev.bluejay.server", SERVER_ROOMS);
    }

    @Test
    void theCommandsRoomsDependOneWay() {
        assertRooms("dev.bluejay.cli", COMMAND_ROOMS);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.bluejay.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void onlyTheEngineNamesARoute() {
        assertThat(PRODUCT.get(StagedRoute.class).getDirectDependenciesToSelf())
                .extracting(use -> use.getOriginClass().getSimpleName())
                .containsOnly("Engine");
    }

    @Test
    void theEngineKnowsItsObserversOnlyByTheirInterface() {
        noClasses()
                .that()
                .haveNameMatching("dev.bluejay.server.(Engine|Shutdown)")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..observe..", "..mpi")
                .check(PRODUCT);
    }

    @Test
    void onlyOneRoomOfTheServerKnowsMpi() {
        noClasses()
                .that()
                .resideInAPackage("dev.bluejay.server..")
                .and()
                .resideOutsideOfPackage("..mpi")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("mpi")
                .check(PRODUCT);
    }

    @Test
    void onlyTheProtocolKnowsHowTheWireIsEncoded() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.bluejay.protocol..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.bluejay.protocol.wire")
                .check(PRODUCT);
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.bluejay.protocol..", "..server.observe..", "..cli.status")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("com.google.protobuf..")
                .check(PRODUCT);
    }

    @Test
    void theEngineIsGivenItsTransportAndItsTime() {
        noClasses()
                .that()
                .resideInAPackage("dev.bluejay.server..")
                .and()
                .doNotBelongToAnyOf(Server.class)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(NativeTransport.class, System.class)
                .check(PRODUCT);
    }

    @Test
    void theServerRegistersOnlyItsStaging() {
        noClasses()
                .that()
                .resideInAPackage("dev.bluejay.server..")
                .and()
                .doNotHaveSimpleName("PinnedMemory")
                .should()
                .callMethod(Transport.class, "register", MemorySegment.class, Access.class)
                .check(PRODUCT);
    }

    private static void assertRooms(String module, Map<String, String> rooms) {
        List<JavaClass> types = PRODUCT.stream()
                .filter(type -> type.getPackageName().startsWith(module + "."))
                .toList();
        assertThat(types.stream().map(type -> roomOf(type, module)).distinct())
                .containsExactlyInAnyOrderElementsOf(rooms.keySet());
        assertThat(types.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> use.getTargetClass().getName().startsWith(module + "."))
                        .filter(use -> !mayUse(
                                rooms, roomOf(use.getOriginClass(), module), roomOf(use.getTargetClass(), module))))
                .isEmpty();
    }

    private static boolean mayUse(Map<String, String> allowed, String user, String used) {
        return (user + ".").startsWith(used + ".")
                || Stream.of(allowed.get(user).split(" ", -1)).anyMatch(name -> !name.isEmpty() && name.equals(used));
    }

    private static String moduleOf(JavaClass type) {
        return type.getPackageName().split("\\.", -1)[2];
    }

    /** Empty for the module's top. */
    private static String roomOf(JavaClass type, String module) {
        String name = type.getPackageName();
        return name.substring(Math.min(name.length(), module.length() + 1));
    }
}
