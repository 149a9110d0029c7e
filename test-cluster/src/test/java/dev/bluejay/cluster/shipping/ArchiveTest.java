package dev.bluejay.cluster.shipping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** This machine's archive, unpacked into a path with a space. scripts/test-arm runs the other. */
class ArchiveTest {
    private static final String MODULES = "/usr/share/modules/init/bash";

    private static Outside outside;
    private static Path home;

    @BeforeAll
    static void unpack(@TempDir Path folder) {
        outside = new Outside(folder);
        home = folder.resolve("my bluejay");
        outside.shell("""
                        "$1" --no-build --output . "$(uname -m)"
                        sha256sum --check --quiet SHA256SUMS
                        mkdir "$2"
                        tar --extract --strip-components 1 --file bluejay-*.tar.gz --directory "$2"
                        """, Checkout.script("dist"), home).assertSucceeded();
    }

    @Test
    void offloadsACProgramWithItsOwnRuntime() {
        outside.assertOffloadsTheExample(home.resolve("bin/bluejay"), Mpi.OPEN_MPI);
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_5", "MPICH", "MPICH_5"})
    void offloadsUnderOtherMpisAsItIs(Mpi mpi) {
        outside.assertOffloadsTheExample(home.resolve("bin/bluejay"), mpi);
    }

    @Test
    @Tag("long")
    void runsTheJavaExampleFromItsSourceWithItsOwnRuntime() {
        // No java that it could find is recent enough, even where the PATH has one.
        Result result = outside.shell("""
                unset JAVA_HOME BLUEJAY_JAVA
                tools=$(mktemp --directory --tmpdir="$PWD")
                find /usr/bin /usr/sbin -mindepth 1 -maxdepth 1 -xtype f ! -name 'java*' -exec cp -sn -t "$tools" {} +
                cd "$1/share/bluejay"
                PATH=$tools exec "$1/bin/bluejay" run -n 2 --transport local --no-preload -- java examples/Transpose.java
                """, home);

        assertThat(result.assertAllOffloaded().out()).contains("Transposed");
        assertThat(result.routes()).contains("0 direct");
    }

    @Test
    @Tag("long")
    void servesAMavenProjectTheClientWithItsSourcesAndJavadoc() {
        Result result = outside.shell(
                """
                export JAVA_HOME=$1 BJ_HOME=$2
                cp -r "$3" project
                install -D -t project/src/main/java "$BJ_HOME/share/bluejay/examples/Transpose.java"
                # All that Maven has downloaded, and nothing that was installed here.
                mkdir -p repository/org
                find ~/.m2/repository -mindepth 1 -maxdepth 1 ! -name dev ! -name org -exec ln -s -t repository {} +
                find ~/.m2/repository/org -mindepth 1 -maxdepth 1 ! -name open-mpi -exec ln -s -t repository/org {} +
                maven=(mvn --batch-mode --quiet --strict-checksums --file project -Dmaven.repo.local="$PWD/repository")
                "${maven[@]}" compile >&2
                for kind in sources javadoc; do
                  "${maven[@]}" dependency:copy-dependencies -DincludeArtifactIds=bluejay-client -Dclassifier=$kind >&2
                  unzip -Z1 project/target/dependency/*-$kind.jar
                done
                exec "$BJ_HOME/bin/bluejay" run -n 2 --transport local --no-preload -- \\
                  java -cp project/target/classes Transpose
                """, System.getProperty("java.home"), home, Checkout.ROOT.resolve("test-cluster/src/test/outside"));

        assertThat(result.assertAllOffloaded().out())
                .contains("client/Bluejay.java", "client/Bluejay.html", "Transposed");
        assertThat(result.routes()).contains("0 direct");
    }

    @Test
    @Tag("long")
    void isLoadedAsAnEnvironmentModuleInPlaceAndThroughALinkButNotAsACopy() {
        assumeTrue(Files.exists(Path.of(MODULES)), "install Debian's environment-modules");

        Result result = outside.shell("""
                set +eu
                source "$2"
                mkdir -p linked/bluejay copied/bluejay
                ln -s "$1"/share/modulefiles/bluejay/* linked/bluejay/
                cp "$1"/share/modulefiles/bluejay/* copied/bluejay/
                path=$PATH
                for MODULEPATH in "$1/share/modulefiles" "$PWD/linked" "$PWD/copied"; do
                  export MODULEPATH
                  module load bluejay && command -v bluejay && echo "$BJ_HOME" && pkg-config --exists bluejay && echo found
                  module unload bluejay
                  [[ $PATH == "$path" && ! -v BJ_HOME ]] || echo left over
                done
                """, home, MODULES);

        assertThat(result.out()).as("%s", result).isEqualTo((home + "/bin/bluejay\n" + home + "\nfound\n").repeat(2));
        assertThat(result.err()).containsOnlyOnce("is a copy");
    }

    @Test
    @Tag("long")
    void writesJsonWithItsOwnRuntime() {
        assertThat(outside.run(home.resolve("bin/bluejay"), "devices", "--json")
                        .assertSucceeded()
                        .out())
                .contains("\"interfaces\"");
    }

    @Test
    void holdsWhatUsersNeedAndNothingOfTheTestsOrTheCheckout() {
        Result files = outside.shell("cd \"$1\"; sha256sum --check SHA256SUMS", home);

        assertThat(files.assertSucceeded().out())
                .contains("include/bluejay.h", "licences/NOTICE", "licences/slf4j-api/", "runtime/legal/java.base/")
                .contains("share/modulefiles/bluejay/", ".pom", "-sources.jar", "-javadoc.jar")
                .doesNotContain("built-for", "junit", "assertj", "_test", "javac");
        assertThat(outside.run("grep", "-rlF", Checkout.ROOT + "/", home).out()).isEmpty();
    }

    @Test
    void isLinkedFor64KibPages() {
        Result alignments = outside.shell("""
                unzip -qjo "$1/lib/bluejay-transport.jar" '*.so'
                readelf --segments --wide libbluejay-transport.so "$1"/lib{/*.so,exec/{*.so,*-bench}} | grep LOAD
                """, home);

        assertThat(alignments.assertSucceeded().out().lines()).allMatch(line -> line.endsWith(" 0x10000"));
    }

    @Test
    void completesCommandsInBash() {
        Result completions = outside.run("bash", "-c", """
                source "$0/share/bash-completion/completions/bluejay"
                COMP_WORDS=(bluejay ser) COMP_CWORD=1 COMP_LINE='bluejay ser'
                _complete_bluejay
                echo "${COMPREPLY[@]}"
                """, home);

        assertThat(completions.out().strip()).isEqualTo("serve");
    }

    @Test
    void startsWithoutRdmaCoreOrLibfabricAndSaysWhatToInstall() {
        Launch.assumeUserNamespaces();

        Result result =
                outside.run("unshare", "--map-root-user", "--mount", "bash", "-ec", """
                for library in /usr/lib*/{,*/}lib{ibverbs,rdmacm,fabric}.so.1; do
                  [[ ! -e $library ]] || mount --bind /dev/null "$library"
                done
                "$0" --version
                BLUEJAY_SECRET=secret timeout 60 "$0" serve --transport local
                """, home.resolve("bin/bluejay"));

        assertThat(result.out()).startsWith("bluejay ");
        assertThat(result.err())
                .as("%s", result)
                .contains("install", "librdmacm")
                .doesNotContain("Exception");
    }

    @Test
    @Tag("long")
    void addsOrReplacesOneFamilyAndBreaksNoOther() {
        Path copy = outside.folder().resolve("rebuilt");
        Path bluejay = copy.resolve("bin/bluejay");
        outside.shell("""
                cp --recursive --link "$1" "$2"
                rm "$2/lib/libbluejay-mpich.so" "$2/libexec/bench-mpich.so"
                """, home, copy).assertSucceeded();
        Object[] doctor = {bluejay, "doctor", "--transport", "local", "--mpirun", Mpi.MPICH.mpirun()};
        assertThat(outside.run(doctor).out()).containsPattern("FAIL host library: .*; run bluejay-rebuild");

        Result rebuilt = outside.shell("""
                "$1/bin/bluejay-rebuild" "$2"
                "$1/bin/bluejay-rebuild" "$3"
                cd "$1" && sha256sum --check --quiet SHA256SUMS
                """, copy, Mpi.MPICH.mpicc(), Mpi.OPEN_MPI_5.mpicc());

        assertThat(rebuilt.assertSucceeded().out()).contains("libbluejay-mpich.so", "libbluejay-openmpi.so");
        outside.run(doctor).assertSucceeded();
        outside.assertOffloadsTheExample(bluejay, Mpi.OPEN_MPI);
        outside.assertOffloadsTheExample(bluejay, Mpi.OPEN_MPI_5);
    }

    @Test
    void refusesToRebuildWithWhatIsNotMpicc() {
        Result result = outside.run(home.resolve("bin/bluejay-rebuild"), "cc");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("cc is not the mpicc of Open MPI or of the MPICH family");
    }
}
