package dev.sanityeval.authoring.prompt;

import static java.util.stream.Collectors.joining;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The part of a prompt that states the files, names and signatures which the hidden tests use. */
final class InterfaceSection {
  private static final int MAX_DECLARATIONS = 60;
  private static final int MAX_DOC_LINES = 30;

  private static final Pattern PARAGRAPH_END =
      Pattern.compile("\\n[ \\t*/]*\\r?\\n|\\n(?=[ \\t*]*(@|:param|:return))");
  private static final Pattern COMMENT_MARK = Pattern.compile("/\\*\\*|\\*/|\"\"\"");

  private final SourceChange change;
  private final HiddenTests tests;
  private final Set<String> used;

  InterfaceSection(SourceChange change, HiddenTests tests) {
    this.change = change;
    this.tests = tests;
    used = SourceFile.words(tests.newCode());
  }

  /**
   * @param description the rest of the prompt, which need not be repeated
   * @return empty if the tests need nothing new
   */
  String text(String description) {
    List<SourceChange.Changed> stated =
        change.declarations().stream().filter(this::isStated).limit(MAX_DECLARATIONS).toList();
    StringBuilder text = new StringBuilder();
    Set<String> paths = new TreeSet<>();
    stated.forEach(one -> paths.add(one.path()));
    change.newFiles().stream().filter(this::isImported).forEach(paths::add);
    for (String path : paths) {
      String code = block(stated.stream().filter(one -> one.path().equals(path)).toList());
      String kind = change.newFiles().contains(path) ? "the new file " : "";
      text.append(
          code.isEmpty()
              ? "The tests use the new file `%s`.\n\n".formatted(path)
              : "In %s`%s`:\n\n````%s\n%s````\n\n"
                  .formatted(
                      kind, path, Syntax.of(path).orElseThrow().name(), SourceFile.readable(code)));
    }
    String given = description + text;
    Set<String> givenWords = SourceFile.words(given);
    List<String> names =
        used.stream()
            .filter(name ->
                !givenWords.contains(name) && !isOwnOfTests(name) && change.introduces(name))
            .toList();
    list("The tests also use these new names", names, text);
    List<String> wordings =
        tests.quotedTexts().stream()
            .flatMap(quoted -> change.newWordingIn(quoted).stream())
            .map(SourceFile::readable)
            .filter(wording -> !given.contains(wording))
            .distinct()
            .toList();
    list("The tests depend on this exact wording", wordings, text);
    return text.isEmpty() ? "" : "## Interface\n\n" + text.toString().stripTrailing() + "\n";
  }

  private static void list(String heading, List<String> items, StringBuilder text) {
    if (!items.isEmpty()) {
      text.append(
          heading
              + ": "
              + items.stream().map(item -> "`" + item + "`").collect(joining(", "))
              + ".\n\n");
    }
  }

  /** A variable that a test declares may have the name of one in the solution by chance. */
  private boolean isOwnOfTests(String name) {
    return Pattern.compile(
            "(?m)\\b(let|var|const|def|func|fn|for|as|class)\\s+(mut )?%1$s\\b|(?<![.\\w])%1$s(, \\w+)* :?= "
                .formatted(name))
        .matcher(tests.newCode())
        .find();
  }

  private boolean isImported(String path) {
    String stem =
        path.replaceFirst("(/(index|__init__|mod))?\\.[^./]*$", "").replaceFirst(".*/", "");
    return Pattern.compile(
            "(?m)^.*\\b(import|from|require|use)\\b.*\\b" + Pattern.quote(stem) + "\\b")
        .matcher(tests.newText())
        .find();
  }

  private boolean isStated(SourceChange.Changed changed) {
    Declaration declaration = changed.declaration();
    String name = declaration.usedName();
    Declaration owner = declaration.owner();
    if (declaration.isPrivate() || (owner != null && owner.isPrivate())) {
      // Only a use that cannot be a test's own variable.
      String use =
          (declaration.header().contains("(") ? "\\b%1$s\\(" : "\\.%1$s\\b|\\b%1$s:")
              .formatted(Pattern.quote(name));
      return changed.hasNewSignature()
          && (change.introduces(name)
              ? used.contains(name) && !isOwnOfTests(name)
              : Pattern.compile(use).matcher(tests.newCode()).find());
    }
    // A test reaches what a trait or an overridden method adds without naming it.
    boolean implementsTrait =
        owner != null && owner.header().contains(" for ") && used.contains(owner.name());
    boolean documentsBehaviour = !changed.hasNewSignature() && !name.startsWith("_");
    return used.contains(name) || implementsTrait || documentsBehaviour;
  }

  private static String block(List<SourceChange.Changed> declarations) {
    StringBuilder code = new StringBuilder();
    Set<Declaration> shown = new HashSet<>();
    for (SourceChange.Changed changed : declarations) {
      Declaration declaration = changed.declaration();
      Declaration owner = declaration.owner();
      if (owner != null && shown.add(owner)) {
        code.append(code.isEmpty() ? "" : "\n").append(owner.header()).append('\n');
      } else if (!code.isEmpty()) {
        code.append('\n');
      }
      shown.add(declaration);
      code.append(newParagraphs(declaration.doc(), changed.oldDoc()))
          .append(declaration.header())
          .append('\n')
          .append(newParagraphs(declaration.docstring(), changed.oldDoc()));
    }
    return code.toString();
  }

  /** The paragraphs of a comment that the workspace lacks, within the marks that make it one. */
  private static String newParagraphs(String doc, String old) {
    List<String> added =
        PARAGRAPH_END
            .splitAsStream(doc)
            .filter(paragraph -> paragraph.lines().anyMatch(line -> !old.contains(line.strip())))
            .flatMap(String::lines)
            .filter(line -> !line.isBlank())
            .limit(MAX_DOC_LINES)
            .toList();
    if (added.isEmpty()) {
      return "";
    }
    StringBuilder text = new StringBuilder();
    for (String line : doc.lines().toList()) {
      Matcher mark = COMMENT_MARK.matcher(line);
      if (added.contains(line)) {
        text.append(line).append('\n');
      } else if (mark.find()) {
        text.append(line.replaceFirst("\\S.*", "")).append(mark.group()).append('\n');
      }
    }
    return text.toString();
  }
}
