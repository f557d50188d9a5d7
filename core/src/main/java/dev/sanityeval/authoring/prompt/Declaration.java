package dev.sanityeval.authoring.prompt;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.text.SourceText;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A function, type, field or constant that a source file declares.
 *
 * @param header its signature, with no body
 * @param doc the comment and the annotations above it
 * @param docstring what documents it from below, as in Python
 * @param owner the declaration that it lies in; null at the top level
 */
record Declaration(
    String name,
    String header,
    String doc,
    String docstring,
    boolean isPrivate,
    @Nullable Declaration owner) {

  private static final int MAX_LINE_LENGTH = 300;
  private static final Set<String> KEYWORDS =
      Set.of(
          "if",
          "for",
          "while",
          "switch",
          "catch",
          "return",
          "throw",
          "new",
          "function",
          "super",
          "await",
          "goto",
          "defer",
          "go",
          "break",
          "continue");
  private static final Pattern CONTAINER =
      Pattern.compile(
          "\\b(class|interface|enum|record|object|struct|trait|impl|type|mod)\\b|^(var|const) \\(");
  private static final Pattern DOCSTRING = Pattern.compile("(?s)\\s*+r?(\"\"\"|''').*?\\1");

  /** Those at the top level and inside types, but nothing inside a function. */
  static List<Declaration> allIn(SourceFile file) {
    Syntax syntax = file.syntax();
    if (syntax == null) {
      return List.of();
    }
    record Enclosing(int indent, boolean holdsMembers, @Nullable Declaration declaration) {}
    List<Declaration> all = new ArrayList<>();
    Deque<Enclosing> open = new ArrayDeque<>();
    int headerEnd = 0;
    for (SourceFile.Line line : file.lines()) {
      String code = file.code().substring(line.start(), line.end()).stripTrailing();
      if (line.start() < headerEnd || code.isBlank() || code.strip().matches("[{]|where")) {
        continue;
      }
      int indent = file.indentAt(line.start());
      while (!open.isEmpty() && open.getLast().indent() >= indent) {
        open.removeLast();
      }
      Enclosing parent = open.peekLast();
      Optional<String> name =
          parent == null || parent.holdsMembers() ? nameIn(code, syntax) : Optional.empty();
      Declaration declaration = null;
      if (name.isPresent()) {
        Declaration owner = parent == null ? null : parent.declaration();
        headerEnd = endOfHeader(file, line);
        // The methods of a trait have no `pub`.
        boolean ofTrait = owner != null && owner.header.matches("(?s)(impl.* for|pub trait) .*");
        declaration =
            new Declaration(
                name.get(),
                file.text().substring(line.start(), headerEnd).stripTrailing(),
                docAbove(file, line.start(), syntax),
                syntax.indented() ? docstringAt(file, headerEnd) : "",
                !ofTrait && syntax.privateDeclaration().matcher(code).find(),
                owner);
        all.add(declaration);
      }
      boolean holdsMembers =
          (parent == null || parent.holdsMembers())
              && CONTAINER.matcher(code.replaceFirst("(?<!^var |^const )\\(.*", "")).find();
      open.add(new Enclosing(indent, holdsMembers, declaration));
    }
    return all;
  }

  private static Optional<String> nameIn(String code, Syntax syntax) {
    return syntax.declarations().stream()
        .filter(_ -> code.length() <= MAX_LINE_LENGTH)
        .map(pattern -> pattern.matcher(code))
        .filter(match -> match.find())
        .map(match -> match.group("name"))
        .findFirst()
        .filter(name -> !KEYWORDS.contains(name));
  }

  /** After the parameters and the result, and before a body or a value. */
  private static int endOfHeader(SourceFile file, SourceFile.Line line) {
    String code = file.code();
    boolean indented = requireNonNull(file.syntax()).indented();
    int end = line.end();
    for (int at = line.start(); at < end; at++) {
      char c = code.charAt(at);
      if (c == '=' && startsValue(code.substring(line.start(), at), code.substring(at, end))) {
        return at;
      }
      if (c == ':'
          && indented
          && code.substring(line.start(), at).matches("(?s)\\s*(async )?(def|class) .*")) {
        return at + 1;
      }
      if (c == '(' || c == '[') {
        at = Math.max(at, SourceText.closingBracket(code, at + 1));
        end = file.endOfLine(at);
      } else if (c == '{'
          && !indented
          && !code.startsWith("interface{", at - 9)
          && !code.substring(line.start(), at).matches("export |pub use .*")) {
        return at;
      }
    }
    return end;
  }

  /** Whether an equals sign is followed by a value or a body, and not by a type or parameters. */
  private static boolean startsValue(String before, String rest) {
    boolean inTypeParameters = before.lastIndexOf('<') > before.lastIndexOf('>');
    boolean function = rest.matches("(?s)= ?(async )?(function\\b.*|[(<].*=>.*|\\(\\s*)");
    return !inTypeParameters && !function && !before.matches("(?s)(.* )?type .*");
  }

  private static String docAbove(SourceFile file, int lineStart, Syntax syntax) {
    int start = lineStart;
    while (start > 0) {
      int before = file.text().lastIndexOf('\n', start - 2) + 1;
      if (!syntax.doc().matcher(file.text().substring(before, start)).find()) {
        break;
      }
      start = before;
    }
    return file.text().substring(start, lineStart);
  }

  private static String docstringAt(SourceFile file, int from) {
    Matcher docstring = DOCSTRING.matcher(file.text()).region(from, file.text().length());
    return docstring.lookingAt() ? docstring.group() : "";
  }

  /** The name by which a test uses it. A constructor goes by its class. */
  String usedName() {
    return owner != null && Set.of("__init__", "constructor").contains(name) ? owner.name : name;
  }

  /** The same for two versions that a caller cannot tell apart. */
  String signature() {
    return (owner == null ? "" : owner.name)
        + " "
        + header.replaceAll("\\s+|,\\s*(?=\\))|\\bfinal\\b", "");
  }
}
