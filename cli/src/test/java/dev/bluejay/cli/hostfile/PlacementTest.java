package dev.bluejay.cli.hostfile;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the tables, a slash ends a line. */
class PlacementTest {
    private static final String HOSTS = "a slots=2\nb slots=2\n";
    private static final String DPUS = "a x\nb y\n";
    private static final String CLEAN = "a:2 x, b:1 y";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                HOSTS,
                "a slots=2\r\nb slots=2\r\n",
                "\uFEFFa slots=2\nb slots=2",
                "\ta\tslots=2 \n\n \nb\u00a0slots=2\n\n",
                "# rack 1\na slots=2 # big\nb slots=2#small\n#c\n",
                "A SLOTS=2\nB Slots = 2\n",
                "a:2\nb:2\n",
                "a\na\nb\nb\n",
                "a\nb\nA\n",
                "a slots=1\nb:2\na:1\n",
                "a slots=2 max-slots=8\nb max_slots=2\n",
                "a cpu=2\nb count=2\n",
                "a slots-max=2\nb max_cpu=2\n",
                "a cpu_max=2\nb max-count=2\n",
                "a count_max=2\nb max-slots=4 cpu=2\n",
                "a\nb\n"
            })
    void readsHostfilesAsPeopleWriteThem(String hosts) throws IOException {
        assertThat(plan(3, hosts, DPUS)).isEqualTo(CLEAN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFF# host dpu\r\nB\tY\r\n\r\nA  X",
                "x\ny\n",
                "x slots=8\ny:8\n",
                "x\nx\ny\ny\n",
                "a:2 x:1\nb y slots=1\n",
                "x cpu=8\ny count=8 slots-max=8\n",
                "a x\nb y\na x\nc z\n",
                "a x\nb y\nc z\nc w\n",
                "a.example.org x\nb.example.org y\n"
            })
    void readsDpufilesAsPeopleWriteThem(String dpus) throws IOException {
        assertThat(plan(3, HOSTS, dpus)).isEqualTo(CLEAN);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3 | a.one:2/b.one:2     | b y/a x             | a.one:2 x, b.one:1 y
            2 | a.one/a.two         | a.two y/a.one x     | a.one:1 x, a.two:1 y
            3 | a.one/b/a           | x/y                 | a.one:2 x, b:1 y
            2 | 10.0.0.1/10.0.0.2   | x/y                 | 10.0.0.1:1 x, 10.0.0.2:1 y
            2 | a:4/b:4             | x/y                 | a:2 x
            2 | a slots=0/b:4       | x/y                 | b:2 y
            8 | a/b/c               | x/y/x               | a:3 x, b:3 y, c:2 x
            1 | a                   | x username=me       | a:1 me@x
            1 | a                   | you@x user-name=me  | a:1 me@x
            1 | a                   | x address=[::1],fe80::1%ib9,x-ib.one | a:1 x at [::1] fe80::1%ib9 x-ib.one
            1 | a                   | a Me@X address=::1, 10.0.0.1 | a:1 Me@x at ::1 10.0.0.1
            """)
    void pairsHostsWithDpus(int ranks, String hosts, String dpus, String expected) throws IOException {
        assertThat(plan(ranks, hosts, dpus)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            a/b slot=2     | x/y             | hosts:2: unknown key 'slot'; did you mean slots?
            a slots=two    | x               | hosts:1: 'two' is not a number of slots
            a:2 slots=4    | x               | hosts:1: slots is given twice
            a b            | x               | hosts:1: a line must name one host
            -oProxy        | x               | hosts:1: '-oProxy' is not a machine's name
            -l@a           | x               | hosts:1: '-l' is not a user's name
            a port=65536   | x               | hosts:1: '65536' is not a port from 1 to 65535
            fe80::1 cpu=2  | x               | hosts:1: 'fe80::1' is an IPv6 address
            a cpu=1 slots=1 | x              | hosts:1: slots is given twice
            a address=b    | x               | hosts:1: unknown key 'address'
            a              | x port=2222     | dpus:1: port= cannot be honoured for a DPU
            a              | a me@fd00::1    | dpus:1: 'fd00::1' is an IPv6 address
            a              | x username=-l   | dpus:1: '-l@x' does not begin with a user's name
            a              | x address=10.0.0.1:7471 | dpus:1: '10.0.0.1:7471' is not an address; leave out the port
            a              | x address=[::1]:7471 | dpus:1: '[::1]:7471' is not an address; leave out the port
            a              | x address=0.0.0.0 | dpus:1: '0.0.0.0' is not the address of one machine
            a              | x address=ff02::1 | dpus:1: 'ff02::1' is not the address of one machine
            " # none"      | x               | hosts: it names no machine
            a:1            | x               | -n 2: the hosts have slots for only 1
            a              | a x;reboot      | dpus:1: 'x;reboot' is not a machine's name
            a/a/b/b        | x/y/z           | dpus:3: there are more DPUs than hosts
            a              | a -l@x          | dpus:1: '-l@x' does not begin with a user's name
            a              | a x adress=1    | dpus:1: unknown key 'adress'; did you mean address?
            a              | a x address=$y  | dpus:1: '$y' is not an address
            a              | a x 10.0.0.1    | dpus:1: a line must be 'HOST DPU' or 'DPU', and may end with address=IP
            a/b            | a x/y           | dpus:2: either all lines name a host or none does
            a/b            | x               | hosts:2: b has no DPU: it is host 2, and dpus lists only 1
            a/node2        | a x/nod2 y      | hosts:2: node2 has no DPU in dpus; the nearest name is nod2 (dpus:2)
            a.one          | a.two x         | hosts:1: a.one has no DPU
            10.0.0.1       | 10 x            | hosts:1: 10.0.0.1 has no DPU
            a              | a x/a y         | hosts:1: a has two DPUs: that of a (dpus:1) and that of a (dpus:2)
            a              | a.one x/a.two y | hosts:1: a has two DPUs: that of a.one (dpus:1) and that of a.two (dpus:2)
            a.one/a.two    | a x             | dpus:1: a could be a.one (hosts:1) or a.two (hosts:2)
            a.one/a.two/a  | x/y             | hosts:3: a could be a.one (hosts:1) or a.two (hosts:2)
            a/b            | a x/b me@x      | dpus:2: x has another user or address at dpus:1
            """)
    void saysWhereAMistakeIs(String hosts, String dpus, String message) {
        assertThatThrownBy(() -> plan(2, hosts, dpus))
                .isInstanceOfSatisfying(
                        HostfileException.class,
                        e -> assertThat(e.toString().replace(folder + "/", "")).contains(message));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "10.0.0.256",
                "10.0.1",
                "10.0.0.1.2",
                "10.0.0.",
                "10..0.1",
                "10.0.0.l",
                "7471",
                ":::",
                "1::2::3",
                "fd00::g",
                "[::1",
                "::1]",
                "[10.0.0.1]",
                "fe80::1%",
                "10.0.0.1%eth0",
                "a..b",
                "-a"
            })
    void refusesAMalformedAddress(String address) {
        assertThatThrownBy(() -> plan(1, "a", "# rack 1\nx address=10.0.0.1," + address))
                .hasMessageContaining("dpus:2: '" + address + "' is not an address");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a/b                                       | ''
            me@a:1/b user-name=me                     | -l me
            you@a username=me port=22/me@b port=22    | -l me -p 22
            a port=2222/a/b port=2222                 | -p 2222
            """)
    void logsInToHostsAsMpirunDoes(String hostfile, String options) throws IOException {
        assertThat(String.join(" ", hostsLogin(hostfile).sshOptions())).isEqualTo(options);
    }

    @ParameterizedTest
    @ValueSource(strings = {"me@a/b", "a port=1/b port=2"})
    void refusesHostsWhoseLoginsDiffer(String hostfile) {
        assertThatThrownBy(() -> hostsLogin(hostfile))
                .hasMessageContaining("hosts:2: username= and port= must be the same for all hosts");
    }

    @Test
    void givesAHostThatIsChosenTwiceASlotForEachMention() throws IOException {
        List<Host> known = Hostfile.read(write("hosts", "a:4/b:4/c:4"));

        assertThat(HostList.select(HostList.parse("-H", "a,a,b,c:3"), known))
                .extracting(Host::slotsOrOne)
                .containsExactly(2, 4, 3);
    }

    @Test
    void takesMpirunsOtherComments() throws IOException {
        Path file = Files.writeString(folder.resolve("hosts"), "// rack 1\na slots=2 // b\n");

        assertThat(Hostfile.read(file)).extracting(Host::name, Host::slotsOrOne).containsExactly(tuple("a", 2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            512  | a:600       | x   | 1 | false |
            600  | a:600       | x   | 2 | false |
            600  | a:600/b:600 | x/y | 1 | true  |
            601  | a:1/b:600   | x/y | 1 | false | hosts:2: a server on y would get 600 ranks, more than the limit of 512
            1025 | a           | x   | 2 | false | hosts:1: a server on x would get 513 ranks
            600  | a/b         | x/x | 1 | false | hosts:2: a server on x would get 600 ranks
            1025 | a/b         | x/y | 1 | true  | -n 1025: a server would get 513 ranks
            """)
    void refusesMoreRanksThanAServerTakes(
            int ranks, String hostfile, String dpufile, int servers, boolean remapped, String message)
            throws IOException {
        List<Host> hosts = Hostfile.read(write("hosts", hostfile));
        Placement placement = Placement.deal(ranks, hosts, new Dpufile(write("dpus", dpufile), hosts), remapped);

        if (message == null) {
            assertThatNoException().isThrownBy(() -> placement.checkRanksPerServer(servers, remapped));
        } else {
            assertThatThrownBy(() -> placement.checkRanksPerServer(servers, remapped))
                    .hasMessageContaining(message);
        }
    }

    @Test
    void refusesFilesThatItCannotRead() throws IOException {
        Path wide = Files.writeString(folder.resolve("wide"), HOSTS, UTF_16LE);

        assertThatThrownBy(() -> Hostfile.read(wide)).hasMessageEndingWith("save it as UTF-8");
        assertThatThrownBy(() -> Hostfile.read(folder.resolve("none"))).hasMessageEndingWith("there is no such file");
    }

    @Test
    void keepsEveryHostWhenMpirunIsToldAMapping() throws IOException {
        List<Host> hosts = Hostfile.read(write("hosts", "a:4/b:4/c:0"));

        assertThat(Placement.deal(2, hosts, Pairing.byPattern("{host}-bf"), true)
                        .nodes())
                .extracting(Placement.Node::slots)
                .containsExactly(4, 4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            n[08-10],gpu | 2(x3),1 | {host}-bf       | n08:2 n08-bf, n09:2 n09-bf, n10:2 n10-bf, gpu:1 gpu-bf
            r[1,3]n[9]   | ''      | me@bf-{host}    | r1n9:4 me@bf-r1n9, r3n9:3 me@bf-r3n9
            n1.one       | 8       | {host}-bf       | n1.one:7 n1-bf.one
            n1.one       | 8       | {host}.dpus.one | n1.one:7 n1.dpus.one
            """)
    void takesHostsFromSlurmAndDpusFromAPattern(String nodes, String tasks, String pattern, String expected) {
        List<Host> hosts = Slurm.hosts(Map.of("SLURM_JOB_NODELIST", nodes, "SLURM_TASKS_PER_NODE", tasks));

        assertThat(describe(Placement.deal(7, hosts, Pairing.byPattern(pattern), false)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"n[3-1],''", "n[1-2,''", "n[1-999999999],''", "n[1-2],4", "n1,four"})
    void refusesSlurmVariablesThatMakeNoSense(String nodes, String tasks) {
        assertThatThrownBy(() -> Slurm.hosts(Map.of("SLURM_JOB_NODELIST", nodes, "SLURM_TASKS_PER_NODE", tasks)))
                .hasMessageStartingWith("SLURM_");
    }

    private String plan(int ranks, String hostfile, String dpufile) throws IOException {
        List<Host> hosts = Hostfile.read(write("hosts", hostfile));
        return describe(Placement.deal(ranks, hosts, new Dpufile(write("dpus", dpufile), hosts), false));
    }

    private Login hostsLogin(String hostfile) throws IOException {
        return Placement.oneEach(Hostfile.read(write("hosts", hostfile)), Pairing.byPattern("{host}-bf"))
                .hostsLogin();
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text.replace('/', '\n'));
    }

    private static String describe(Placement plan) {
        return plan.nodes().stream()
                .map(node -> node.host().name() + ":" + node.ranks() + " "
                        + node.dpu().login()
                        + (node.dpu().addresses().isEmpty()
                                ? ""
                                : " at " + String.join(" ", node.dpu().addresses())))
                .collect(joining(", "));
    }
}
