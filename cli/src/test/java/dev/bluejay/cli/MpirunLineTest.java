package dev.bluejay.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.mpi.Section;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

class MpirunLineTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -np 4 a                          | 4 [] [] [a]                    | []
            --np=4 a -np 2                   | 4 [] [] [a, -np, 2]            | []
            -c 4 -- -a                       | 4 [] [] [-a]                   | []
            -n4 a -- b                       | 4 [] [] [a, --, b]             | []
            -qn 4 a                          | 4 [] [] [a]                    | [-q]
            -qn=4 a                          | 4 [] [] [a]                    | [-q]
            --ranks 4 --mode off a --mode    | 4 [] [] [a, --mode]            | [--mode, off]
            --mpirun-args -np a              | 0 [] [] [a]                    | [--mpirun-args, -np]
            -machinefile f a                 | 0 [] [] [a]                    | [--hostfile=f]
            -H A:2,b --host=c a              | 0 [a, b, c] [] [a]             | []
            -x A=b=c -xml a                  | 0 [] [-x, A=b=c, -xml] [a]     | []
            --map-by=slot:PE=2 a             | 0 [] [--map-by, slot:PE=2] [a] | []
            -mca a -1 b                      | 0 [] [-mca, a, -1] [b]         | []
            -genv A=1 -env B 2 a             | 0 [] [-genv, A=1, -env, B, 2] [a] | []
            --with-ft ulfm --mapby node a    | 0 [] [--with-ft, ulfm, --mapby, node] [a] | []
            -n1 a : -n2 b : --np=3 c         | 1 [] [] [a]; 2 [] [] [b]; 3 [] [] [c] | []
            -n 1 a x : -wd d -q -np 3 b      | 1 [] [] [a, x]; 3 [] [-wd, d] [b] | [-q]
            """)
    void readsMpirunsSpellingsBesideItsOwn(String words, String sections, String own) {
        MpirunLine line = read(words);

        assertThat(describe(line)).isEqualTo(sections);
        assertThat(line.own()).hasToString(own);
        assertThat(line.warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -n 1 -- a : b          | a : b        |
            -n 1 -- a : -n 3 b     | a : -n 3 b   | leave out -- to join programs
            -n 1 a -- : -n 3 b     | a -- : -n 3 b | leave out -- to join programs
            -n 1 a : b -n 3        | a : b -n 3   | is taken as an argument
            -n 1 a : --mca         | a : --mca    | is taken as an argument
            -n 1 a :               | a :          | is taken as an argument
            -n 1 sort -t : -n f    | sort -t : -n f | is taken as an argument
            -n 1 a : -c 3          | a : -c 3     | is taken as an argument
            -n 1 a x:y :z          | a x:y :z     |
            """)
    void keepsAnyOtherColonAsAnArgumentAndSaysSoIfItMayNotBeMeant(String words, String command, String warning) {
        MpirunLine line = read(words);

        assertThat(line.sections()).extracting(Section::command).containsExactly(List.of(command.split(" ", -1)));
        assertThat(line.warnings()).hasSize(warning == null ? 0 : 1).allMatch(text -> text.contains(warning));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -xterm 0 a            | Unknown option: '-xterm'
            -nolocal a            | -nolocal cannot be honoured
            --app file            | --app cannot be honoured
            -genvnone a           | -genvnone cannot be honoured
            -np many a            | -np: 'many' is not a number
            -n 1 -np 2 a          | -np gives a program's number of ranks a second time
            -H a,,b a             | -H: '' is not a machine's name
            -H -oProxy=x a        | is not a machine's name
            -H a:0 a              | -H: 'a:0' is not like node1 or node1:4
            -x -- a               | -x needs a value
            --mca btl             | --mca needs a name and a value
            --oversubscribe=no a  | --oversubscribe takes no value
            a : -n 1 b            | give a its -n
            -n 1 a : -f h -n 1 b  | -f cannot be honoured after a
            -n 1 : -n 1 a         | a program is missing
            """)
    void refusesByName(String words, String message) {
        assertThatThrownBy(() -> read(words))
                .isInstanceOf(ParameterException.class)
                .hasMessageContaining(message);
    }

    private static MpirunLine read(String words) {
        CommandSpec spec = CommandSpec.create()
                .addOption(OptionSpec.builder("-q").build())
                .addOption(OptionSpec.builder("--mode").type(String.class).build())
                .addOption(
                        OptionSpec.builder("--mpirun-args").type(String.class).build());
        return new MpirunLine(new CommandLine(spec).getCommandSpec(), List.of(words.split(" ", -1)));
    }

    private static String describe(MpirunLine line) {
        return line.sections().stream()
                .map(section -> section.ranks().orElse(0) + " "
                        + section.hosts().stream().map(Host::name).toList() + " " + section.options() + " "
                        + section.command())
                .collect(joining("; "));
    }
}
