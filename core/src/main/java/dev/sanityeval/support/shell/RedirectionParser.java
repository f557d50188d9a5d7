package dev.sanityeval.support.shell;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.shell.ShellNode.Simple;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Parses the redirections and here-documents of a line, or of one command substitution in it. */
final class RedirectionParser {
  private static final Pattern REDIRECTION =
      Pattern.compile("(&>>?)|\\d?(<<<|<<-|<<|<>|<&|>&|>>|>\\||[<>](?!\\())");
  private static final Pattern OTHER_DESCRIPTOR = Pattern.compile("(?:\\{\\w*+}|\\d{2,}+)[<>]");
  private static final Pattern DELIMITER =
      Pattern.compile(
          "(?:([\\w.-]++)|\\\\([\\w.-]++)|'([^'\\n]++)'|\"([\\w. -]++)\")" + ShellParser.END);

  private record HereDocument(
      Simple reader, String delimiter, boolean quoted, boolean stripsTabs) {}

  private final ShellLexer lexer;
  private final ParseBudget budget;
  private final boolean inSubstitution;
  private final List<HereDocument> pending = new ArrayList<>();

  RedirectionParser(ShellLexer lexer, ParseBudget budget, boolean inSubstitution) {
    this.lexer = lexer;
    this.budget = budget;
    this.inSubstitution = inSubstitution;
  }

  /** The operator, if one comes next. */
  Optional<String> take(Simple simple) {
    if (lexer.peek(OTHER_DESCRIPTOR).isPresent()) {
      throw lexer.unexpected();
    }
    Optional<String> found =
        lexer.take(REDIRECTION).map(match -> requireNonNullElse(match.group(1), match.group(2)));
    found.ifPresent(operator -> {
      lexer.skipBlanks();
      if (operator.equals("<<") || operator.equals("<<-")) {
        MatchResult match = lexer.take(DELIMITER).orElseThrow(lexer::unexpected);
        var groups = IntStream.rangeClosed(1, 4).mapToObj(match::group);
        String delimiter = groups.filter(Objects::nonNull).collect(joining());
        pending.add(
            new HereDocument(simple, delimiter, match.group(1) == null, operator.endsWith("-")));
        return;
      }
      ShellWord target = lexer.word(simple.inner());
      if (operator.equals("<<<")) {
        simple.input().add(target);
      } else if (!(operator.endsWith("&") && target.value().matches("\\d+-?|-"))) {
        if (operator.startsWith("<")) {
          simple.redirections().add(new ShellNode.Redirection(target, false));
        }
        if (operator.contains(">")) {
          simple.redirections().add(new ShellNode.Redirection(target, true));
        }
      }
    });
    return found;
  }

  /** Whether a here-document has been announced, and its body is still to come. */
  boolean awaitsDocument() {
    return !pending.isEmpty();
  }

  /** Call it after each newline, which is where the bodies of here-documents start. */
  void readDocuments() {
    pending.forEach(this::read);
    pending.clear();
  }

  private void read(HereDocument document) {
    StringBuilder body = new StringBuilder();
    String delimiter = document.delimiter();
    for (boolean continued = false; ; ) {
      if (lexer.atEnd()) {
        throw new UnanalyzableException(
            "the here-document has no line " + delimiter + " to end it");
      }
      String line = document.stripsTabs() ? lexer.line().replaceFirst("^\t+", "") : lexer.line();
      if ((continued && delimiter.endsWith(line.strip()))
          || (inSubstitution && line.startsWith(delimiter) && line.contains(")"))) {
        throw new UnanalyzableException("shells differ on where this here-document ends");
      }
      if (line.equals(delimiter)) {
        break;
      }
      continued = !document.quoted() && line.endsWith("\\");
      body.append(line).append('\n');
    }
    Simple reader = document.reader();
    ShellWord input =
        document.quoted()
            ? ShellWord.literal(body.toString())
            : ShellParser.document(body.toString(), reader.inner(), budget);
    reader.input().add(input);
  }
}
