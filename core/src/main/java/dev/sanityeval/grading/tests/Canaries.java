package dev.sanityeval.grading.tests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.grading.reports.TestId;
import dev.sanityeval.grading.reports.TestReport;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Empty tests with random names, planted in each test file for one run. Code that forges a report
 * in place of running the tests cannot know their names.
 */
final class Canaries {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Pattern NAME = Pattern.compile("_0[0-9a-f]{16}$");

  private record Planted(String file, int rule, String name) {}

  private final List<Planted> planted = new ArrayList<>();
  private final FileTree tests;

  Canaries(FileTree originals, Toolchain toolchain, Additions additions) {
    List<Toolchain.Canary> rules = additions.canaries() ? toolchain.canaries() : List.of();
    Map<String, FileData> files = new HashMap<>(originals.files());
    for (int i = 0; i < rules.size(); i++) {
      int rule = i;
      files.replaceAll((path, file) ->
          additions.spared().contains(path) ? file : plant(path, file, rule, toolchain));
    }
    tests = FileTree.of(files);
  }

  private FileData plant(String path, FileData file, int number, Toolchain toolchain) {
    Toolchain.Canary rule = toolchain.canaries().get(number);
    // One character for each byte, so that the rest of the file stays exactly as it is.
    String text = new String(file.bytes(), ISO_8859_1);
    boolean wanted = !file.isLink() && rule.when().matcher(text).find();
    int place = wanted ? firstInCode(rule, path, text, toolchain) : -1;
    if (place < 0) {
      return file;
    }
    String name = "_0" + HexFormat.of().toHexDigits(RANDOM.nextLong());
    planted.add(new Planted(path, number, name));
    String test = new String(rule.text().replace("{name}", name).getBytes(UTF_8), ISO_8859_1);
    return file.with(new StringBuilder(text).insert(place, test).toString().getBytes(ISO_8859_1));
  }

  /** The first place for a canary that is in no comment or quoted text, or -1. */
  private static int firstInCode(
      Toolchain.Canary rule, String path, String text, Toolchain toolchain) {
    String code = null;
    for (var place = rule.before().matcher(text); place.find(); ) {
      if (place.group().isBlank()) {
        return place.start();
      }
      if (code == null) {
        code =
            toolchain.receipts().stream()
                .filter(receipt -> receipt.fits(path, text))
                .findFirst()
                .map(receipt -> SourceInsertions.withoutLiterals(text, receipt))
                .orElse(text);
      }
      if (!code.substring(place.start(), place.end()).isBlank()) {
        return place.start();
      }
    }
    return -1;
  }

  /** Whether a test's name is one that this class made. */
  static boolean isCanary(String name) {
    return NAME.matcher(name).find();
  }

  /** The test files with the canaries in them. */
  FileTree tests() {
    return tests;
  }

  /** Takes the canaries out of a report, and returns the outcome of each. */
  List<CanaryOutcome> takeFrom(TestReport report) {
    List<CanaryOutcome> outcomes = new ArrayList<>();
    Map<String, TestId> reported = new HashMap<>();
    for (TestId id : report.outcomes().keySet()) {
      NAME.matcher(id.name()).results().forEach(name -> reported.putIfAbsent(name.group(), id));
    }
    for (Planted canary : planted) {
      Optional<TestId> id = Optional.ofNullable(reported.get(canary.name()));
      boolean passed =
          id.map(report.outcomes()::remove)
              .filter(runs -> runs.stream().allMatch(TestStatus.PASSED::equals))
              .isPresent();
      outcomes.add(
          new CanaryOutcome(
              canary.file(), canary.rule(), passed, id.map(TestId::suite).orElse("")));
    }
    return outcomes;
  }
}
