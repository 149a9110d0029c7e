package dev.bluejay.cluster;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.bluejay.server.Server;
import dev.bluejay.transport.NativeTransport;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class LayersTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.bluejay");

    @Test
    void modulesDependOneWay() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("protocol")
                .definedBy("dev.bluejay.protocol..")
                .layer("transport")
                .definedBy("dev.bluejay.transport..")
                .layer("server")
                .definedBy("dev.bluejay.server..")
                .layer("client")
                .definedBy("dev.bluejay.client..")
                .layer("cli")
                .definedBy("dev.bluejay.cli..")
                .whereLayer("protocol")
                .mayNotAccessAnyLayer()
                .whereLayer("transport")
                .mayNotAccessAnyLayer()
                .whereLayer("server")
                .mayOnlyAccessLayers("protocol", "transport")
                .whereLayer("client")
                .mayOnlyAccessLayers("protocol", "transport")
                .check(PRODUCT);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.bluejay.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void onlyTheExchangeOfTheServerKnowsMpi() {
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
    void onlyTheProtocolKnowsProtobuf() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.bluejay.protocol..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("com.google.protobuf..", "dev.bluejay.protocol.wire")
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
                .doNotHaveSimpleName("Pinned")
                .should()
                .callMethod(Transport.class, "register", MemorySegment.class, dev.bluejay.transport.Access.class)
                .check(PRODUCT);
    }
}
