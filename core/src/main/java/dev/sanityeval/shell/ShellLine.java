package dev.sanityeval.shell;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.problem.Wording;
import dev.sanityeval.shell.Node.Group;
import dev.sanityeval.shell.Node.Simple;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Follows a line through every branch, substitution and wrapper, and lists what it may do. */
public final class ShellLine {
  private static final Pattern SHELLS = Pattern.compile("(r?ba|da|a|z|m?k)?sh");

  /** Each runs text, or gives a name another meaning, in a way that is not followed. */
  private static final Pattern UNFOLLOWED =
      Pattern.compile(
          "alias|hash|enable|fc|let|mapfile|readarray|compgen|complete|bind|shopt|jobs"
              + "|su|sg|runuser|chroot|nsenter|setpriv|prlimit|script|parallel|at|batch"
              + "|fish|t?csh|pwsh|ld-linux.*");

  private static final Pattern SYSTEM_PROGRAM = Pattern.compile("((/usr)?/bin/)?[^/]+");
  private static final Pattern STREAM =
      Pattern.compile("/dev/(null|zero|u?random|std(in|out|err))");

  private final Allowance allowance = new Allowance();
  private final Set<Effect> effects = new LinkedHashSet<>();
  private Folders end = Folders.UNKNOWN;
  private int moves;
  private boolean testing;
  private boolean linked;
  private boolean lost;

  private ShellLine() {}

  /**
   * @throws Unclear if the text does not tell
   */
  public static ShellLine read(String line, Folders start) {
    ShellLine read = new ShellLine();
    Folders end = read.line(line, start).any();
    read.end = read.lost ? Folders.UNKNOWN : end;
    return read;
  }

  /** The words of a line that is one command and nothing more; else empty. */
  public static Optional<List<Word>> words(String line) {
    return Parser.parse(line, new Allowance()) instanceof Group(var _, List<Node> parts)
            && parts.size() == 1
            && parts.getFirst() instanceof Simple simple
            && simple.redirections().isEmpty()
            && simple.input().isEmpty()
            && simple.inner().isEmpty()
            && (simple.assignments().isEmpty() || simple.words().isEmpty())
        ? Optional.of(simple.words().isEmpty() ? simple.assignments() : simple.words())
        : Optional.empty();
  }

  public List<Effect> effects() {
    return List.copyOf(effects);
  }

  /** Where a shell that outlives the line may be afterwards. */
  public Folders end() {
    return end;
  }

  /** Where the shell may be after a part: if that succeeded, and in any case. */
  private record Flow(Folders succeeded, Folders any) {
    Flow(Folders either) {
      this(either, either);
    }
  }

  private Flow line(String line, Folders here) {
    return allowance.deeper(() -> walk(Parser.parse(line, allowance), here));
  }

  private Flow walk(Node node, Folders here) {
    return switch (node) {
      case Simple simple -> simple(simple, here);
      case Group(Node.Kind kind, List<Node> parts) ->
          switch (kind) {
            case SEQUENCE -> new Flow(sequence(parts, here));
            case AND -> {
              Flow left = walk(parts.getFirst(), here);
              Flow right = walk(parts.getLast(), left.succeeded());
              yield new Flow(right.succeeded(), left.any().or(right.any()));
            }
            case SUBSHELL -> {
              sequence(parts, here);
              yield new Flow(here);
            }
            case LOOP -> {
              boolean wasLinked = linked;
              Folders after = sequence(parts, here);
              yield new Flow(
                  after.equals(here) && linked == wasLinked
                      ? here
                      : sequence(parts, Folders.UNKNOWN));
            }
            case FUNCTION -> {
              later(() -> sequence(parts, Folders.UNKNOWN));
              yield new Flow(here);
            }
          };
    };
  }

  /** Of code that may run at any later point, and take the shell elsewhere when it does. */
  private void later(Runnable walk) {
    int before = moves;
    walk.run();
    lost |= moves > before;
  }

  private Folders sequence(List<Node> parts, Folders start) {
    Folders here = start;
    for (Node part : parts) {
      here = walk(part, here).any();
    }
    return here;
  }

  private Flow simple(Simple simple, Folders start) {
    Folders here = lost ? Folders.UNKNOWN : start;
    simple.inner().forEach(inner -> walk(inner, here));
    simple.assignments().forEach(this::assign);
    simple.redirections().forEach(file -> open(file, here, false));
    return command(
        simple.words(),
        simple.redirections().stream().allMatch(Node.Redirection::writes)
            ? simple.input()
            : List.of(),
        here);
  }

  private void assign(Word assignment) {
    if (Variables.steers(assignment)) {
      effects.add(new Effect.Command(List.of(assignment), false));
    }
  }

  private void open(Node.Redirection file, Folders here, boolean operand) {
    Word word = file.file();
    if (STREAM.matcher(word.value()).matches()) {
      return;
    }
    // A link that this line makes is not there yet to be resolved.
    Set<String> paths = linked && !operand ? Set.of() : here.resolve(word);
    if (paths.isEmpty() && !operand) {
      effects.add(new Effect.File(null, word.spelled(), file.writes(), false));
    }
    paths.forEach(
        path -> effects.add(new Effect.File(path, word.spelled(), file.writes(), operand)));
  }

  private Flow command(List<Word> words, List<Word> input, Folders here) {
    if (words.isEmpty()) {
      return new Flow(here);
    }
    String name = words.getFirst().known();
    String program = words.getFirst().program();
    if (program.contains("=")
        || Parser.RESERVED.matcher(name).matches()
        || name.matches("(?s)/(proc|dev)/.*")
        || UNFOLLOWED.matcher(program).matches()) {
      throw new Unclear("what " + Wording.shorten(name, 60) + " would run cannot be told");
    }
    testing |= name.equals("[[");
    if (testing) {
      Variables.checkTest(words);
      testing = !words.getLast().value().equals("]]");
    }
    Variables.assignedBy(words).forEach(this::assign);
    List<Word> arguments = words.subList(1, words.size());
    boolean system = SYSTEM_PROGRAM.matcher(name).matches();
    Optional<Wrapper> wrapper = Wrapper.named(program);
    if (wrapper.isPresent() && !isLookup(words)) {
      Wrapper.Parts parts = wrapper.get().split(words);
      effects.add(
          new Effect.Command(words, system && wrapper.get().plain() && !parts.command().isEmpty()));
      return new Flow(allowance.deeper(() -> wrapped(words, parts, input, here)).or(here));
    }
    if (SHELLS.matcher(program).matches()) {
      Optional<String> script = scriptOf(arguments, input);
      effects.add(new Effect.Command(words, system && script.isPresent()));
      script.ifPresent(text -> line(text, here));
      return new Flow(here);
    }
    effects.add(new Effect.Command(words, name.equals("eval")));
    Operands.of(words).forEach(file -> open(file, here, true));
    linked |= program.equals("ln");
    switch (program) {
      case "eval" -> {
        return line(joined(arguments), here);
      }
      case "cd", "pushd", "popd" -> {
        moves++;
        Folders there = name.equals("cd") ? changed(arguments, here) : Folders.UNKNOWN;
        return new Flow(there, here.or(there));
      }
      case "trap" ->
          arguments.stream()
              .filter(word -> !word.value().matches("-[-lp]?"))
              .limit(1)
              .forEach(action -> later(() -> line(action.known(), Folders.UNKNOWN)));
      case "source", "." ->
          arguments.stream()
              .filter(word -> !word.value().equals("--"))
              .limit(1)
              .forEach(ShellLine::requireFile);
      case "find" -> found(arguments);
      default -> {}
    }
    return new Flow(here);
  }

  private static boolean isLookup(List<Word> words) {
    return words.size() > 1
        && words.getFirst().value().equals("command")
        && words.get(1).value().matches("-[vV]");
  }

  private static String joined(List<Word> words) {
    return words.stream().map(Word::known).dropWhile("--"::equals).collect(joining(" "));
  }

  private static Folders changed(List<Word> arguments, Folders here) {
    if (arguments.isEmpty()) {
      return Folders.of("~");
    }
    return arguments.size() > 1 || arguments.getFirst().value().startsWith("-")
        ? Folders.UNKNOWN
        : here.enter(arguments.getFirst());
  }

  private Folders wrapped(List<Word> words, Wrapper.Parts parts, List<Word> input, Folders here) {
    List<Word> command = parts.command();
    Map<String, String> options = parts.options();
    switch (words.getFirst().program()) {
      case "env", "sudo" -> {
        List<Word> set = command.stream().takeWhile(word -> word.value().contains("=")).toList();
        // Unquoted, a value can hold a space and then a command.
        set.forEach(word -> assign(Word.literal(word.known())));
        boolean elsewhere = options.containsKey("C") || options.containsKey("chdir");
        command(
            command.subList(set.size(), command.size()), input, elsewhere ? Folders.UNKNOWN : here);
      }
      case "xargs" -> {
        String mark = options.get("I");
        List<Word> given = command.isEmpty() ? List.of(Word.literal("echo")) : command;
        command(
            mark != null
                ? filled(given, mark)
                : Stream.concat(given.stream(), Stream.of(new Word("" + Word.ANY, "..."))).toList(),
            List.of(),
            here);
      }
      case "watch" -> {
        if (options.containsKey("x") || options.containsKey("exec")) {
          command(command, List.of(), here);
        } else {
          line(joined(command), here);
        }
      }
      default -> {
        if (command.size() == 2 && command.getFirst().value().matches("-c|--command")) {
          line(command.getLast().known(), here);
        } else if (!command.isEmpty() && command.getFirst().value().startsWith("-")) {
          throw new Unclear("what " + words.getFirst().program() + " would run cannot be told");
        } else if (command.isEmpty()
            && words.getFirst().program().matches("unshare|setarch|fakeroot")) {
          throw new Unclear("it starts a shell that takes its commands from elsewhere");
        } else {
          return command(command, input, here).any();
        }
      }
    }
    return here;
  }

  private static List<Word> filled(List<Word> words, String mark) {
    return words.stream()
        .map(word -> new Word(word.value().replace(mark, "" + Word.ANY), word.spelled()))
        .toList();
  }

  /** The commands of find's -exec and its like. */
  private void found(List<Word> arguments) {
    for (int i = 0; i < arguments.size(); i++) {
      Word word = arguments.get(i);
      if (word.value().matches("-(exec|ok)(dir)?")) {
        int start = i + 1;
        do {
          i++;
        } while (i < arguments.size()
            && !arguments.get(i).known().equals(";")
            && !(arguments.get(i).value().equals("+")
                && arguments.get(i - 1).value().equals("{}")));
        List<Word> command = filled(arguments.subList(start, i), "{}");
        allowance.deeper(() -> command(command, List.of(), Folders.UNKNOWN));
      } else if (word.spelled().matches("(?s).*[$`{].*") || word.mayVanish()) {
        // It could turn out to be -exec.
        word.known();
      }
    }
  }

  /** What a shell is given to run; empty for a file, which cannot be seen into. */
  private static Optional<String> scriptOf(List<Word> arguments, List<Word> input) {
    boolean inline = false;
    boolean fromInput = false;
    int i = 0;
    while (i < arguments.size() && arguments.get(i).value().matches("(?s)[-+].*")) {
      String option = arguments.get(i++).known();
      if (option.matches("--(version|help)")) {
        return Optional.empty();
      } else if (option.matches("--?")) {
        break;
      } else if (option.matches("[-+][aceflnsuvxE]*o") && i < arguments.size()) {
        arguments.get(i++).known();
      } else if (!option.matches("[-+][aceflnsuvxE]+|--(login|norc|noprofile|posix)")) {
        throw new Unclear("what a shell runs with " + option + " cannot be told");
      }
      inline |= option.matches("[-+]\\w*c\\w*");
      fromInput |= option.matches("[-+]\\w*s\\w*");
    }
    if (i < arguments.size() && inline && !fromInput) {
      return Optional.of(arguments.get(i).known());
    } else if (i < arguments.size() && !fromInput) {
      requireFile(arguments.get(i));
      return Optional.empty();
    } else if (input.size() == 1 && !inline) {
      return Optional.of(input.getFirst().known());
    }
    throw new Unclear("it starts a shell that takes its commands from elsewhere");
  }

  private static void requireFile(Word script) {
    if (script.known().matches("(?s)(.*/)?(stdin|fd/+\\d+|\\d+)")) {
      throw new Unclear("it starts a shell that takes its commands from elsewhere");
    }
  }
}
