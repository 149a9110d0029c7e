package dev.bluejay.cluster.shipping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** This machine's archive, unpacked into a path with a space. scripts/test-arm runs the other. */
class ArchiveTest {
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
        outside.assertOffloadsTheExample(home.resolve("bin/bluejay"), "mpicc", "mpirun");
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
                .doesNotContain("mpi.jar", "junit", "assertj", "_test", "javac");
        assertThat(outside.run("grep", "-rlF", Checkout.ROOT + "/", home).out()).isEmpty();
    }

    @Test
    void isLinkedFor64KibPages() {
        Result alignments = outside.shell("""
                unzip -qjo "$1/lib/bluejay-transport.jar" '*.so'
                readelf --segments --wide libbluejay-transport.so "$1"/lib{/libbluejay.so,exec/bluejay-bench} | grep LOAD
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
    void rebuildsItsLibraryForAnotherOpenMpi() {
        Path openMpi5 = Checkout.ROOT.resolve(".cache/openmpi5/bin");
        assumeTrue(Files.isDirectory(openMpi5), "there is no Open MPI 5 in .cache: scripts/test installs it");
        Path copy = outside.folder().resolve("for five");

        Result rebuilt = outside.shell("""
                cp --recursive --link "$1" "$2"
                "$2/bin/bluejay-rebuild" "$3/mpicc"
                cd "$2" && sha256sum --check --quiet SHA256SUMS
                """, home, copy, openMpi5);

        assertThat(rebuilt.assertSucceeded().out()).contains("for Open MPI 5.");
        outside.assertOffloadsTheExample(copy.resolve("bin/bluejay"), openMpi5 + "/mpicc", openMpi5 + "/mpirun");
    }

    @Test
    void refusesToRebuildWithWhatIsNotMpicc() {
        Result result = outside.run(home.resolve("bin/bluejay-rebuild"), "cc");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("cc is not Open MPI's mpicc");
    }
}
