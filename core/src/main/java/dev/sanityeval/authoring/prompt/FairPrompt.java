package dev.sanityeval.authoring.prompt;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileTree;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A commit's prompt with the hidden tests that it is fair to. No model is asked: it reads names and
 * quoted text, and cannot tell whether a rule that a test checks is stated.
 */
public final class FairPrompt {
  private static final Pattern CHANGELOG = Pattern.compile("(?i).*(change|news|history|release).*");
  private static final Pattern VAGUE =
      Pattern.compile(
          "(?i)\\W*(\\w+(\\(.*\\))?!?: )?((refactor\\w*|clean ?up|wip|misc|tidy|simplify|polish)\\b.*"
              + "|(address|apply|fix)\\w* (the |code |pr )?(review|feedback|comments|suggestions)\\b.*)");

  /** Words that would fit any change. */
  private static final Pattern FILLER =
      Pattern.compile(
          "(?i)(fix|clos|resolv|test|issue|bug|updat|add|chang|improv)(e|s|es|ed|ing)?|for|the|of|to|in|and|an|some|more|minor|chore|feat|regression|merge|pull|request|release");

  private static final Pattern WORD =
      Pattern.compile("\\p{IsIdeographic}|\\p{L}\\p{Ll}+|\\p{Lu}{2,}");
  private static final int MAX_PROSE_LINES = 50;
  private static final int MAX_TITLES = 25;
  private static final int MIN_WORDS = 3;
  private static final int MIN_WORDS_IF_VAGUE = 20;

  /** A change may add this many lines of code, and some more for each word that describes it. */
  private static final int FREE_LINES = 20;

  private static final int LINES_PER_WORD = 3;

  private final String message;
  private final SourceChange change;
  private final HiddenTests tests;
  private final String description;

  /**
   * @param message what the commit, its pull request and its issues say, starting with a title
   * @param keepsAllTests whether the prompt states private names and exact wording, where otherwise
   *     the tests that need them are left out
   */
  public FairPrompt(String message, CommitDiff diff, boolean keepsAllTests) {
    this.message = message;
    change = new SourceChange(diff);
    String changelog = addedProse(diff, true);
    String manual = addedProse(diff, false);
    description =
        new PromptLint(diff)
            .withoutFix(
                "# "
                    + message
                    + "\n"
                    + (changelog.isEmpty() ? "" : "\n## For the changelog\n\n" + changelog)
                    + (manual.isEmpty() ? "" : "\n## For the documentation\n\n" + manual));
    // What a public declaration's comment says is in the prompt too.
    String documented =
        change.declarations().stream()
            .map(SourceChange.Changed::declaration)
            .filter(one -> !one.isPrivate())
            .map(one -> one.doc() + one.header() + one.docstring())
            .collect(joining("\n"));
    String given = SourceFile.asBytes(description);
    tests =
        new HiddenTests(
            diff,
            (code, texts) ->
                keepsAllTests ? Optional.empty() : objection(code, texts, given, documented));
  }

  private static String addedProse(CommitDiff diff, boolean changelog) {
    return diff.prose().paths().stream()
        .filter(path -> CHANGELOG.matcher(path).matches() == changelog)
        .flatMap(path -> {
          SourceFile file = SourceFile.of(path, diff.prose());
          return file.linesAddedTo(SourceFile.of(path, diff.before())).stream()
              .map(line -> file.text().substring(line.start(), line.end()));
        })
        .limit(MAX_PROSE_LINES)
        .map(line -> "> " + Wording.shorten(SourceFile.readable(line), 500) + "\n")
        .collect(joining());
  }

  private Optional<String> objection(
      String code, List<String> texts, String given, String documented) {
    Set<String> stated = SourceFile.words(given);
    Set<String> privateNames = new HashSet<>();
    Set<String> publicNames = new HashSet<>();
    change.declarations().stream()
        .map(SourceChange.Changed::declaration)
        .forEach(one -> (one.isPrivate() ? privateNames : publicNames).add(one.name()));
    // A patch or a mock names its target in quotes.
    Set<String> names =
        SourceFile.words(code + " " + String.join(" ", texts).replaceAll("\\b[A-Za-z]\\w*", ""));
    for (String name : names) {
      boolean isPrivate =
          !publicNames.contains(name)
              && (privateNames.contains(name) || name.matches("_+[A-Za-z]\\w*(?<!__)"));
      if (isPrivate && !stated.contains(name) && change.introduces(name)) {
        return Optional.of("the private name " + name);
      }
    }
    // One may be there by chance. Several are a format of their own.
    List<String> tokens =
        change.newTokensIn(texts).stream()
            .filter(token ->
                !Pattern.compile("(?<![A-Za-z])" + Pattern.quote(token) + "(?![A-Za-z])")
                    .matcher(given + documented)
                    .find())
            .toList();
    if (tokens.size() > 1) {
      return Optional.of("the notation " + Wording.list(tokens, 4));
    }
    return texts.stream()
        .flatMap(text -> change.newWordingIn(text).stream())
        .filter(wording -> !given.contains(wording) && !documented.contains(wording))
        .findFirst()
        .map(wording -> "the wording \"" + Wording.shorten(SourceFile.readable(wording), 60) + '"');
  }

  /** The changed test files that stay, some of them with fewer tests. */
  public FileTree hiddenTests() {
    return tests.files();
  }

  /** Whether anything stays of what the commit adds to the tests. */
  public boolean keepsNewTests() {
    return !tests.titles().isEmpty() || tests.addsData();
  }

  /** Each test or file that was left out, with the reason. */
  public List<String> leftOut() {
    return tests.leftOut();
  }

  /** The names of the new and changed tests, as far as the language is known. */
  public List<String> testTitles() {
    return tests.titles();
  }

  /** What the commit says about itself, in Markdown. */
  String description() {
    return description;
  }

  /** The whole prompt. */
  public String text() {
    return around(description);
  }

  /** A description, followed by what the hidden tests need and cover. */
  String around(String text) {
    String needs = new InterfaceSection(change, tests).text(text);
    String covered =
        tests.titles().stream()
            .limit(MAX_TITLES)
            .map(title -> "- " + Wording.shorten(Wording.oneLine(title), 200) + "\n")
            .collect(joining());
    return Wording.printable(
        text
            + (needs.isEmpty() ? "" : "\n" + needs)
            + (covered.isEmpty()
                ? ""
                : "\n## Names of the new and changed hidden tests\n\n" + covered));
  }

  /** Why a stranger could not work from the prompt. */
  public Optional<String> whyUnclear() {
    String title = message.lines().findFirst().orElse("");
    long told = words(description);
    if (told + words(String.join(" ", tests.titles())) / 2 < MIN_WORDS
        || (told < MIN_WORDS_IF_VAGUE && VAGUE.matcher(title).matches())) {
      return Optional.of("its message does not say what should change");
    }
    long all = words(text());
    return change.addedLines() > FREE_LINES + LINES_PER_WORD * all
        ? Optional.of(
            "it adds %d lines of code, and describes them in %s"
                .formatted(change.addedLines(), Wording.count(all, "word")))
        : Optional.empty();
  }

  private static long words(String text) {
    return WORD.matcher(text.replaceAll("https?://\\S+|(?m)^## .*", ""))
        .results()
        .filter(word -> !FILLER.matcher(word.group()).matches())
        .count();
  }
}
