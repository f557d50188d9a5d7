package dev.sanityeval.support.shell;

import dev.sanityeval.support.shell.ShellNode.Group;
import dev.sanityeval.support.shell.ShellNode.Kind;
import dev.sanityeval.support.shell.ShellNode.Simple;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Parses POSIX shell syntax, and the bash extensions that agents commonly use. */
final class ShellParser implements ShellLexer.Nesting {

  static final String END = "(?=[ \\t\\n;&|<>()]|\\z)";
  static final Pattern RESERVED =
      Pattern.compile(
          "(?:if|then|elif|else|fi|while|until|for|select|do|done|case|esac|function|coproc|[{}!])"
              + END);
  private static final Pattern CLOSER =
      Pattern.compile("(?:then|elif|else|fi|do|done|esac|})" + END + "|\\)|;;|;&");
  private static final Pattern IN = Pattern.compile("in" + END);
  private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*+" + END);
  private static final Pattern ASSIGNMENT = Pattern.compile("[A-Za-z_]\\w*+\\+?=");
  private static final Pattern FUNCTION = Pattern.compile("[\\w-]++[ \\t]*+\\([ \\t]*+\\)");

  private final ShellLexer lexer;
  private final ParseBudget budget;
  private RedirectionParser redirections;
  private Set<String> set = new HashSet<>();

  private ShellParser(String line, ParseBudget budget) {
    this.budget = budget;
    budget.countText(line);
    lexer = new ShellLexer(line, this);
    redirections = new RedirectionParser(lexer, budget, false);
  }

  static ShellNode parse(String line, ParseBudget budget) {
    ShellParser parser = new ShellParser(line, budget);
    ShellNode all = parser.list();
    if (!parser.lexer.atEnd() || parser.redirections.awaitsDocument()) {
      throw parser.lexer.unexpected();
    }
    return all;
  }

  /**
   * The body of a here-document whose delimiter is not quoted.
   *
   * @param inner collects its substitutions
   */
  static ShellWord document(String body, List<ShellNode> inner, ParseBudget budget) {
    return new ShellParser(body, budget).lexer.document(inner);
  }

  @Override
  public ShellNode parse(String line) {
    return new Group(Kind.SUBSHELL, List.of(parse(line, budget)));
  }

  @Override
  public ShellNode substitution() {
    RedirectionParser outer = redirections;
    redirections = new RedirectionParser(lexer, budget, true);
    ShellNode body = list();
    if (redirections.awaitsDocument() || !lexer.take(")")) {
      throw lexer.unexpected();
    }
    redirections = outer;
    return new Group(Kind.SUBSHELL, List.of(body));
  }

  private ShellNode list() {
    return budget.nested(() -> {
      List<ShellNode> parts = new ArrayList<>();
      Set<String> outer = new HashSet<>(set);
      for (skipLines(); !lexer.atEnd() && lexer.peek(CLOSER).isEmpty(); skipLines()) {
        parts.add(andOr());
        if (!lexer.sees("&")) {
          noteSet(parts.getLast());
        }
        if (lexer.peek(CLOSER).isEmpty()
            && !(lexer.take(";") || lexer.take("&") || lexer.sees("\n") || lexer.atEnd())) {
          throw lexer.unexpected();
        }
      }
      set = outer;
      return new Group(Kind.SEQUENCE, parts);
    });
  }

  private ShellNode andOr() {
    Set<String> outer = new HashSet<>(set);
    ShellNode left = pipeline();
    ShellNode last = left;
    boolean allRan = true;
    while (lexer.sees("&&") || lexer.sees("||")) {
      Kind kind = lexer.take("&&") || !lexer.take("||") ? Kind.AND : Kind.SEQUENCE;
      skipLines();
      allRan &= kind == Kind.AND;
      if (allRan) {
        noteSet(last);
      } else {
        set = new HashSet<>(outer);
      }
      last = pipeline();
      left = new Group(kind, List.of(left, last));
    }
    set = outer;
    return left;
  }

  /** A command of nothing but assignments sets them for the rest of its list. */
  private void noteSet(ShellNode command) {
    if (command instanceof Simple simple
        && simple.words().isEmpty()
        && simple.redirections().isEmpty()) {
      simple.assignments().forEach(word -> set.add(word.value().split("=", 2)[0]));
    }
  }

  @Override
  public boolean isSet(String variable) {
    return set.contains(variable);
  }

  private ShellNode pipeline() {
    boolean negated = keyword("!");
    List<ShellNode> parts = new ArrayList<>(List.of(command()));
    while (!lexer.sees("||") && (lexer.take("|&") || lexer.take("|"))) {
      skipLines();
      parts.add(command());
    }
    return parts.size() == 1 && !negated ? parts.getFirst() : new Group(Kind.SEQUENCE, parts);
  }

  private ShellNode command() {
    budget.countCommand();
    lexer.skipBlanks();
    Simple head = new Simple();
    Optional<ShellNode> compound = compound(head);
    if (compound.isEmpty()) {
      return simple();
    }
    for (lexer.skipBlanks(); redirections.take(head).isPresent(); lexer.skipBlanks()) {}
    return new Group(Kind.SEQUENCE, List.of(head, compound.get()));
  }

  /**
   * @param head collects the substitutions in words that are not commands, such as a for list
   */
  private Optional<ShellNode> compound(Simple head) {
    List<ShellNode> parts = new ArrayList<>();
    Kind kind = Kind.SEQUENCE;
    if (lexer.take("((")) {
      // To a plain sh these are two subshells, in which a variable's name would be a command.
      lexer.arithmetic(null);
    } else if (lexer.take("(")) {
      parts.add(list());
      require(lexer.take(")"));
      kind = Kind.SUBSHELL;
    } else if (keyword("{")) {
      parts.add(listUntil("}"));
    } else if (keyword("if")) {
      do {
        parts.add(listUntil("then"));
        parts.add(list());
      } while (keyword("elif"));
      if (keyword("else")) {
        parts.add(list());
      }
      require(keyword("fi"));
    } else if (keyword("while") || keyword("until")) {
      parts.add(listUntil("do"));
      parts.add(listUntil("done"));
      kind = Kind.LOOP;
    } else if (keyword("for")) {
      Set<String> outer = new HashSet<>(set);
      String variable = loopHead(head);
      set.add(variable);
      parts.add(listUntil("done"));
      set = outer;
      kind = Kind.LOOP;
    } else if (keyword("case")) {
      cases(head, parts);
    } else if (functionHead()) {
      skipLines();
      parts.add(budget.nested(this::command));
      kind = Kind.FUNCTION;
    } else {
      return Optional.empty();
    }
    return Optional.of(new Group(kind, parts));
  }

  private boolean functionHead() {
    boolean declared = keyword("function");
    lexer.skipBlanks();
    if (lexer.take(FUNCTION).isPresent()) {
      return true;
    }
    require(!declared || lexer.take(NAME).isPresent());
    return declared;
  }

  /** Returns the name of the loop's variable. */
  private String loopHead(Simple head) {
    lexer.skipBlanks();
    String name = lexer.take(NAME).orElseThrow(lexer::unexpected).group();
    List<ShellWord> items = new ArrayList<>();
    skipLines();
    if (lexer.take(IN).isPresent()) {
      for (lexer.skipBlanks(); lexer.atWord(); lexer.skipBlanks()) {
        items.add(lexer.word(head.inner()));
      }
    }
    for (ShellWord item :
        items.isEmpty() ? List.of(new ShellWord("" + ShellWord.ANY, "...")) : items) {
      head.assignments()
          .add(new ShellWord(name + "=" + item.value(), name + "=...", item.sources()));
    }
    lexer.take(";");
    skipLines();
    require(keyword("do"));
    return name;
  }

  private void cases(Simple head, List<ShellNode> parts) {
    lexer.skipBlanks();
    lexer.word(head.inner());
    skipLines();
    require(lexer.take(IN).isPresent());
    for (skipLines(); !keyword("esac"); skipLines()) {
      lexer.take("(");
      do {
        lexer.skipBlanks();
        lexer.word(head.inner());
        lexer.skipBlanks();
      } while (lexer.take("|"));
      require(lexer.take(")"));
      parts.add(list());
      require(lexer.take(";;&") || lexer.take(";;") || lexer.take(";&") || lexer.sees("esac"));
    }
  }

  private ShellNode simple() {
    Simple simple = new Simple();
    boolean any = false;
    boolean both = false;
    for (; ; lexer.skipBlanks()) {
      Optional<String> operator = redirections.take(simple);
      if (operator.isPresent()) {
        both |= operator.get().startsWith("&");
      } else if (!lexer.atWord()) {
        require(any);
        return simple;
      } else if (both) {
        throw new UnanalyzableException("to a plain sh, the words after &> are another command");
      } else if (simple.words().isEmpty() && lexer.peek(ASSIGNMENT).isPresent()) {
        assignment(simple);
      } else {
        simple.words().add(lexer.word(simple.inner()));
      }
      any = true;
    }
  }

  private void assignment(Simple simple) {
    ShellWord word = lexer.word(simple.inner());
    simple.assignments().add(word);
    if (word.value().endsWith("=") && lexer.take("(")) {
      for (skipLines(); !lexer.take(")"); skipLines()) {
        require(!lexer.sees("["));
        lexer.word(simple.inner());
      }
    }
  }

  private void skipLines() {
    for (lexer.skipBlanks(); lexer.take("\n"); lexer.skipBlanks()) {
      redirections.readDocuments();
    }
  }

  private ShellNode listUntil(String closer) {
    ShellNode list = list();
    require(keyword(closer));
    return list;
  }

  private boolean keyword(String word) {
    lexer.skipBlanks();
    return lexer.peek(RESERVED).filter(found -> found.group().equals(word)).isPresent()
        && lexer.take(word);
  }

  private void require(boolean found) {
    if (!found) {
      throw lexer.unexpected();
    }
  }
}
