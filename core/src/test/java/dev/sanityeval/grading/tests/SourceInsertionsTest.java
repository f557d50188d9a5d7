package dev.sanityeval.grading.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.re2j.Pattern;
import dev.sanityeval.environment.toolchain.ReceiptRule;
import dev.sanityeval.support.io.FileData;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class SourceInsertionsTest {
  private static final ReceiptRule RULE =
      new ReceiptRule(
          List.of(),
          List.of(),
          null,
          Pattern.compile("//.*|\"[^\"]*\""),
          List.of(
              new ReceiptRule.Insertion(Pattern.compile("slow test \\w+ \\{"), true, "", ""),
              new ReceiptRule.Insertion(
                  Pattern.compile("test (?P<test>\\w+) \\{"), true, "<{site} {test}>", "<end>")),
          "<helper>",
          null,
          Map.of());

  private static Optional<String> edit(String source) {
    return SourceInsertions.apply(RULE, FileData.of(source), 7, text -> text)
        .map(edited -> edited.file().text());
  }

  @Test
  void passesOverLiteralsTakenPlacesAndBodiesThatNeverClose() {
    assertThat(edit("test a { \"}\" {} // }\n} slow test b {} test c {} \"test d {}\" test e {"))
        .contains(
            "test a {<7.0 a> \"}\" {} // }\n<end>} slow test b {} test c {<7.1 c><end>} \"test d {}\" test e {\n<helper>");
    assertThat(edit("slow test b {} // test a {}")).isEmpty();
  }

  @Provide
  Arbitrary<String> sources() {
    return Arbitraries.of("test a {", "slow ", "}", "{", "(", "\"", "//", "\n", "\r\n", "ß")
        .list()
        .ofMaxSize(30)
        .map(parts -> String.join("", parts));
  }

  @Property(seed = "9")
  void takingTheInsertionsOutGivesTheSourceBack(@ForAll("sources") String source) {
    assertThat(edit(source).orElse(source + "\n").replaceAll("<[^>\n]*>", ""))
        .isEqualTo(source + "\n");
  }
}
