package dev.bluejay.cluster.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** scripts/install and {@code mvn install}, into folders of the test's own. */
class InstallTest {
    private Outside outside;
    private Path prefix;

    @BeforeEach
    void goOutside(@TempDir Path folder) {
        outside = new Outside(folder);
        prefix = folder.resolve("my prefix");
    }

    @Test
    @Tag("long")
    void installsBesideOtherFilesAndRunsJavaProgramsOnTheUsersJdk() throws IOException {
        Path neighbour = write("bin/other");

        install().assertSucceeded();

        assertThat(neighbour).hasContent("mine");
        assertThat(prefix.resolve("include/bluejay.h")).isRegularFile();
        // The bundled runtime lacks that module.
        Result result = outside.shell(
                """
                export JAVA_HOME=$1
                exec "$2/bin/bluejay" run -n 2 --transport local --no-preload -- java --add-modules java.desktop "$3"
                """, System.getProperty("java.home"), prefix, Checkout.ROOT.resolve("examples/Transpose.java"));
        assertThat(result.assertAllOffloaded().out()).contains("Transposed");

        Path added = write("lib/bluejay/lib/added.jar");
        assertThat(install().err().lines()).last().isEqualTo(added.toString());
        assertThat(added).hasContent("mine");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bin/bluejay", "lib/libbluejay.so", "lib/bluejay", "lib/bluejay/notes"})
    void changesNothingIfAnotherFileIsInTheWay(String name) throws IOException {
        Path file = write(name);
        String before = outside.run("find", prefix).out();

        Result result = install();

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("these are not Bluejay's", prefix + "/");
        assertThat(file).hasContent("mine");
        assertThat(outside.run("find", prefix).out()).isEqualTo(before);
    }

    /** It builds the last commit, and not the working tree. */
    @Test
    @Tag("long")
    void aCloneInstallsOverItselfAndServesCAndMavenProjectsAfterItHasGone() {
        Path repository = outside.folder().resolve("repository");
        outside.shell("""
                        git clone --quiet "file://$1" clone
                        mkdir clone/.cache && cp "$1"/.cache/mpi-*.jar clone/.cache/
                        [[ ! -d $1/.cache/jdk ]] || ln -s "$1/.cache/jdk" clone/.cache/
                        clone/scripts/install "$2"
                        clone/scripts/install "$2"
                        # All that Maven has downloaded, but a place of its own for what is installed.
                        mkdir "$3" && find ~/.m2/repository -mindepth 1 -maxdepth 1 ! -name dev -exec ln -s -t "$3" {} +
                        source clone/scripts/lib/common.sh
                        maven -q -Dmaven.repo.local="$3" -Dquick -Dmaven.test.skip -pl host-client -am install
                        cp -r clone/test-cluster/src/test/outside project
                        install -D -t project/src/main/java clone/examples/Transpose.java
                        rm -rf clone
                        """, Checkout.ROOT, prefix, repository).assertSucceeded();

        for (Mpi mpi : List.of(Mpi.OPEN_MPI, Mpi.MPICH, Mpi.OPEN_MPI_5)) {
            outside.assertOffloadsTheExample(prefix.resolve("bin/bluejay"), mpi);
        }
        assertThat(outside.shell(
                                "for jar in \"$1\"/dev/bluejay/bluejay-client/*/*.jar; do unzip -Z1 \"$jar\"; done",
                                repository)
                        .out())
                .contains("client/Bluejay.class", "client/Bluejay.java", "client/Bluejay.html");
        // With the JDK's own path the launcher adds no jar, so the class path is all Maven's.
        Result result = outside.shell("""
                export JAVA_HOME=$1
                mvn --batch-mode --quiet --file project -Dmaven.repo.local="$3" -Dmdep.outputFile=jars \\
                  compile dependency:build-classpath >&2
                source "$2/lib/bluejay/libexec/find-mpi.sh" && find_mpi_folder
                export UCX_ERROR_SIGNALS= IPATH_NO_BACKTRACE=1 HFI_NO_BACKTRACE=1
                exec "$2/bin/bluejay" run -n 2 --transport local --no-preload -- "$1/bin/java" \\
                  -Djava.library.path="$mpi_folder" -cp "project/target/classes:$(<project/jars)" Transpose
                """, System.getProperty("java.home"), prefix, repository);
        assertThat(result.assertAllOffloaded().out()).contains("Transposed");
    }

    private Result install() {
        return outside.run(Checkout.script("install"), "--no-build", prefix);
    }

    private Path write(String name) throws IOException {
        Path file = prefix.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, "mine");
    }
}
