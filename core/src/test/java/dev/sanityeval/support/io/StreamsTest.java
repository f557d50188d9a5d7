package dev.sanityeval.support.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.errors.Wording;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;

class StreamsTest {
  private static void writeInChunks(OutputStream target, String text, int size) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    try (target) {
      for (int at = 0; at < bytes.length; at += size) {
        target.write(bytes, at, Math.min(size, bytes.length - at));
      }
    }
  }

  @Property(seed = "4")
  void secretsAreReplacedWhereverAStreamIsSplit(
      @ForAll @Chars({'a', 'é'}) @StringLength(max = 80) String text,
      @ForAll @Chars({'a', 'é'}) @StringLength(6) String secret,
      @ForAll @IntRange(min = 1, max = 9) int size)
      throws IOException {
    String longer = secret + "aé";
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    writeInChunks(new Redactor(List.of(secret, longer)).into(out), text + secret + text, size);
    assertThat(out.toString(UTF_8))
        .isEqualTo((text + secret + text).replaceAll(longer + "|" + secret, "[redacted]"));
  }

  @Property(seed = "5")
  void aLogIsWholeOrItsHeadAndTail(
      @ForAll @Chars({'a', 'b', 'c'}) @StringLength(max = 60) String text,
      @ForAll @IntRange(min = 1, max = 30) int size)
      throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    writeInChunks(new CappedLog(out, 10, 7), text, size);
    int length = text.length();
    assertThat(out.toString(UTF_8))
        .isEqualTo(
            length <= 17
                ? text
                : "%s\nHARNESS: %d of %d bytes were cut here\n%s"
                    .formatted(
                        text.substring(0, 10), length - 17, length, text.substring(length - 7)));
  }

  @Property(seed = "41")
  void anExcerptIsTheRedactedTextCutInTheMiddleHoweverItArrives(
      @ForAll @Chars({'a', 'é', '€'}) @StringLength(min = 1, max = 40) String part,
      @ForAll @IntRange(max = 600) int times,
      @ForAll @IntRange(min = 1, max = 90) int size,
      @ForAll @IntRange(min = 1, max = 99) int length)
      throws IOException {
    String text = (part + "😀é-secret").repeat(times);
    Redactor redactor = new Redactor(List.of("é-secret"));
    Excerpt excerpt = new Excerpt(length, redactor);
    for (int at = 0; at < text.length(); at += size) {
      excerpt.append(text.substring(at, Math.min(at + size, text.length())));
    }
    assertThat(excerpt.finish()).isEqualTo(Wording.cutMiddle(redactor.redact(text), length));
    assertThat(excerpt.isCut()).isEqualTo(redactor.redact(text).length() > length);
  }

  @Property(seed = "6")
  void linesAreTheSameWhereverAStreamIsSplit(
      @ForAll @Chars({'a', 'é', '\n'}) @StringLength(max = 60) String text,
      @ForAll @IntRange(min = 1, max = 9) int size)
      throws IOException {
    List<String> lines = new ArrayList<>();
    writeInChunks(new LineSplitter(1000, lines::add), text.replace("\n", "\r\n"), size);
    assertThat(lines).isEqualTo(text.lines().toList());
  }
}
