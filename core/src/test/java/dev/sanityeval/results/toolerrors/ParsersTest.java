package dev.sanityeval.results.toolerrors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import tools.jackson.databind.JsonNode;

class ParsersTest {
  private static final CallClassifier JUDGE = new CallClassifier(TriageRules.builtIn());

  @Provide
  Arbitrary<String> shellLike() {
    return Arbitraries.of(
            "cat", "make", " ", " ", "'", "\"", "\\", "\n", "|", "&", ";", "<", ">", "(", ")", "#",
            "2", "=", "/", "sh -c ", "EACCES", ": ")
        .list()
        .ofMaxSize(25)
        .map(parts -> String.join("", parts));
  }

  @Property(seed = "11")
  void aQuotedWordIsReadBackWhole(@ForAll("shellLike") String word) {
    assertThat(LenientShellParser.parse("tool " + ShellQuoting.quote(word)))
        .singleElement()
        .satisfies(command -> assertThat(command.words()).containsExactly("tool", word));
    assertThat(LenientShellParser.unwrap("/bin/bash -lc " + ShellQuoting.quote(word)))
        .isEqualTo(word);
  }

  @Property(seed = "12")
  void anyCommandThatCrashesIsAFailure(
      @ForAll("shellLike") String command, @ForAll("shellLike") String output) {
    assertThat(JUDGE.of(LoggedCall.shell(command, ""), LoggedResult.exited(139, output)))
        .isInstanceOf(CallClassification.Failure.class);
  }

  @Property(seed = "13")
  void theIndexFindsWhatASearchWould(
      @ForAll @Chars({'a', 'A', 'é', 'É'}) @StringLength(max = 60) String text,
      @ForAll @Chars({'a', 'É'}) @StringLength(min = 4, max = 6) String phrase) {
    String lower = text.toLowerCase(Locale.ROOT);
    assertThat(
            new PhraseIndex<>(List.of(phrase), List::of)
                .find(text).stream().map(PhraseIndex.Hit::at))
        .containsExactlyElementsOf(
            IntStream.range(0, text.length())
                .filter(at -> lower.startsWith(phrase.toLowerCase(Locale.ROOT), at))
                .boxed()
                .toList());
  }

  @Property(seed = "14", tries = 40)
  void everyWholeLineIsReadWhereverTheFileIsCut(
      @ForAll @Size(min = 1, max = 6) List<@IntRange(max = 150_000) Integer> lengths,
      @ForAll @IntRange(min = 2, max = 9) int lost)
      throws IOException {
    StringBuilder file = new StringBuilder();
    lengths.forEach(
        length -> file.append(Json.compact(Map.of("text", "é".repeat(length)))).append('\n'));
    byte[] bytes = file.toString().getBytes(UTF_8);
    List<Object> seen = new ArrayList<>();
    new LogRecordReader(
            new LogRecordReader.Sink() {
              @Override
              public void accept(JsonNode record, long line) {
                assertThat(line).isEqualTo(seen.size() + 1);
                seen.add(record.path("text").asString().length());
              }

              @Override
              public void skip(LogRecordReader.SkipReason reason) {
                seen.add(reason);
              }
            })
        .read(new ByteArrayInputStream(bytes, 0, bytes.length - lost));
    List<Object> expected = new ArrayList<>(lengths);
    expected.set(lengths.size() - 1, LogRecordReader.SkipReason.CUT_OFF);
    assertThat(seen).isEqualTo(expected);
  }
}
