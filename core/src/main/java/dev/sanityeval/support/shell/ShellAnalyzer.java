package dev.sanityeval.support.shell;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.shell.ShellNode.Group;
import dev.sanityeval.support.shell.ShellNode.Simple;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Follows a line through every branch, substitution and wrapper, and lists what it may do. */
public final class ShellAnalyzer {
  private static final Pattern SHELLS = Pattern.compile("(r?ba|da|a|z|m?k)?sh");

  /** Each runs text, or gives a name another meaning, in a way that is not followed. */
  private static final Pattern UNANALYZABLE =
      Pattern.compile(
          "alias|hash|enable|fc|let|mapfile|readarray|compgen|complete|bind|shopt|jobs"
              + "|su|sg|runuser|chroot|nsenter|setpriv|prlimit|script|parallel|at|batch"
              + "|fish|t?csh|pwsh|ld-linux.*");

  private static final Pattern SYSTEM_PROGRAM = Pattern.compile("((/usr)?/bin/)?[^/]+");
  private static final Pattern STREAM =
      Pattern.compile("/dev/(null|zero|u?random|std(in|out|err))");

  private final ParseBudget budget = new ParseBudget();
  private final Set<ShellEffect> effects = new LinkedHashSet<>();
  private WorkingDirectories end = WorkingDirectories.UNKNOWN;
  private int cdCount;
  private boolean insideTest;
  private boolean createsLink;
  private boolean folderUnknown;

  private final boolean followsVariables;
  private final Deque<KnownVariables> variables = new ArrayDeque<>();
  private boolean variablesUpset;

  private ShellAnalyzer(boolean followsVariables) {
    this.followsVariables = followsVariables;
  }

  /**
   * @throws UnanalyzableException if the line's effects cannot be determined from its text
   */
  public static ShellAnalyzer read(String line, WorkingDirectories start) {
    ShellAnalyzer read = read(line, start, true);
    return read.variablesUpset ? read(line, start, false) : read;
  }

  private static ShellAnalyzer read(
      String line, WorkingDirectories start, boolean followsVariables) {
    ShellAnalyzer read = new ShellAnalyzer(followsVariables);
    WorkingDirectories end = read.line(line, start).any();
    read.end = read.folderUnknown ? WorkingDirectories.UNKNOWN : end;
    return read;
  }

  /** The words of a line that is one command and nothing more; else empty. */
  public static Optional<List<ShellWord>> words(String line) {
    return ShellParser.parse(line, new ParseBudget()) instanceof Group(var _, List<ShellNode> parts)
            && parts.size() == 1
            && parts.getFirst() instanceof Simple simple
            && simple.redirections().isEmpty()
            && simple.input().isEmpty()
            && simple.inner().isEmpty()
            && (simple.assignments().isEmpty() || simple.words().isEmpty())
        ? Optional.of(simple.words().isEmpty() ? simple.assignments() : simple.words())
        : Optional.empty();
  }

  public List<ShellEffect> effects() {
    return List.copyOf(effects);
  }

  /** The possible working folders of a persistent shell after the line. */
  public WorkingDirectories end() {
    return end;
  }

  /** The possible working folders after a command: if it succeeded, and in any case. */
  private record Flow(WorkingDirectories succeeded, WorkingDirectories any) {
    Flow(WorkingDirectories either) {
      this(either, either);
    }
  }

  private Flow line(String line, WorkingDirectories here) {
    return budget.nested(() -> {
      ShellNode parsed = ShellParser.parse(line, budget);
      variables.push(followsVariables ? KnownVariables.of(parsed) : KnownVariables.NONE);
      Flow flow = walk(parsed, here);
      variables.pop();
      return flow;
    });
  }

  private Flow walk(ShellNode node, WorkingDirectories here) {
    return switch (node) {
      case Simple simple -> simple(simple, here);
      case ShellNode.Arithmetic(Set<String> names) -> {
        variables.element().requireNumbers(names);
        yield new Flow(here);
      }
      case Group(ShellNode.Kind kind, List<ShellNode> parts) ->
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
              boolean wasLinked = createsLink;
              WorkingDirectories after = sequence(parts, here);
              boolean stable = after.equals(here) && createsLink == wasLinked;
              yield new Flow(stable ? here : sequence(parts, WorkingDirectories.UNKNOWN));
            }
            case FUNCTION -> {
              walkDeferred(() -> sequence(parts, WorkingDirectories.UNKNOWN));
              yield new Flow(here);
            }
          };
    };
  }

  /** Walks a function or trap, which may run at any later point and change the working folder. */
  private void walkDeferred(Runnable walk) {
    variablesUpset = true;
    int before = cdCount;
    walk.run();
    folderUnknown |= cdCount > before;
  }

  private WorkingDirectories sequence(List<ShellNode> parts, WorkingDirectories start) {
    WorkingDirectories here = start;
    for (ShellNode part : parts) {
      here = walk(part, here).any();
    }
    return here;
  }

  private Flow simple(Simple simple, WorkingDirectories start) {
    WorkingDirectories here = folderUnknown ? WorkingDirectories.UNKNOWN : start;
    simple.inner().forEach(inner -> walk(inner, here));
    simple.assignments().forEach(this::assign);

    boolean keepsInput = simple.redirections().stream().allMatch(ShellNode.Redirection::writes);
    List<Flow> flows = new ArrayList<>();
    boolean wasInsideTest = insideTest;
    for (Simple one : variables.element().expand(simple)) {
      if (!flows.isEmpty()) {
        budget.countCommand();
      }
      insideTest = wasInsideTest;
      one.redirections().forEach(file -> open(file, here, false));
      flows.add(command(one.words(), keepsInput ? one.input() : List.of(), here));
    }
    return flows.stream()
        .reduce((a, b) -> new Flow(a.succeeded().or(b.succeeded()), a.any().or(b.any())))
        .orElseThrow();
  }

  private void assign(ShellWord assignment) {
    variablesUpset |= variables.stream().anyMatch(known -> known.isUpsetBy(assignment));
    if (ShellVariables.affectsExecution(assignment)) {
      effects.add(new ShellEffect.Command(List.of(assignment), false));
    }
  }

  private void open(ShellNode.Redirection file, WorkingDirectories here, boolean operand) {
    ShellWord word = file.file();
    if (STREAM.matcher(word.value()).matches()) {
      return;
    }
    // A link that this line makes is not there yet to be resolved.
    Set<String> paths = createsLink && !operand ? Set.of() : here.resolve(word);
    if (paths.isEmpty() && !operand) {
      effects.add(new ShellEffect.File(null, word.spelled(), file.writes(), false));
    }
    paths.forEach(
        path -> effects.add(new ShellEffect.File(path, word.spelled(), file.writes(), operand)));
  }

  private Flow command(List<ShellWord> words, List<ShellWord> input, WorkingDirectories here) {
    if (words.isEmpty()) {
      return new Flow(here);
    }
    String name = words.getFirst().requireKnown();
    String program = words.getFirst().program();
    if (program.contains("=")
        || ShellParser.RESERVED.matcher(name).matches()
        || name.matches("(?s)/(proc|dev)/.*")
        || UNANALYZABLE.matcher(program).matches()) {
      throw new UnanalyzableException(
          "what " + Wording.shorten(name, 60) + " would run cannot be determined");
    }
    insideTest |= name.equals("[[");
    if (insideTest) {
      ShellVariables.checkTest(words, variables.element());
      insideTest = !words.getLast().value().equals("]]");
    }
    ShellVariables.assignedBy(words).forEach(this::assign);
    List<ShellWord> arguments = words.subList(1, words.size());
    boolean system = SYSTEM_PROGRAM.matcher(name).matches();
    Optional<WrapperCommand> wrapper = WrapperCommand.named(program);
    if (wrapper.isPresent() && !isLookup(words)) {
      WrapperCommand.Parts parts = wrapper.get().split(words);
      boolean onlyWraps = system && wrapper.get().plain() && !parts.command().isEmpty();
      effects.add(new ShellEffect.Command(words, onlyWraps));
      return new Flow(budget.nested(() -> wrapped(words, parts, input, here)).or(here));
    }
    if (SHELLS.matcher(program).matches()) {
      Optional<String> script = ShellInvocation.script(arguments, input);
      effects.add(new ShellEffect.Command(words, system && script.isPresent()));
      script.ifPresent(text -> line(text, here));
      return new Flow(here);
    }
    effects.add(new ShellEffect.Command(words, name.equals("eval")));
    FileOperands.of(words).forEach(file -> open(file, here, true));
    createsLink |= program.equals("ln");
    variablesUpset |= program.matches("source|\\.");
    switch (program) {
      case "eval" -> {
        return line(joined(arguments), here);
      }
      case "cd", "pushd", "popd" -> {
        cdCount++;
        WorkingDirectories there =
            name.equals("cd") ? afterCd(arguments, here) : WorkingDirectories.UNKNOWN;
        return new Flow(there, here.or(there));
      }
      case "trap" ->
          arguments.stream()
              .filter(word -> !word.value().matches("-[-lp]?"))
              .limit(1)
              .forEach(action ->
                  walkDeferred(() -> line(action.requireKnown(), WorkingDirectories.UNKNOWN)));
      case "source", "." ->
          arguments.stream()
              .filter(word -> !word.value().equals("--"))
              .limit(1)
              .forEach(ShellInvocation::requireScriptFile);
      case "find" ->
          FindActions.forEachCommand(
              arguments,
              action ->
                  budget.nested(() -> command(action, List.of(), WorkingDirectories.UNKNOWN)));
      default -> {}
    }
    return new Flow(here);
  }

  private static boolean isLookup(List<ShellWord> words) {
    return words.size() > 1
        && words.getFirst().value().equals("command")
        && words.get(1).value().matches("-[vV]");
  }

  private static String joined(List<ShellWord> words) {
    return words.stream()
        .map(ShellWord::requireKnown)
        .dropWhile("--"::equals)
        .collect(joining(" "));
  }

  private static WorkingDirectories afterCd(List<ShellWord> arguments, WorkingDirectories here) {
    if (arguments.isEmpty()) {
      return WorkingDirectories.of("~");
    }
    return arguments.size() > 1 || arguments.getFirst().value().startsWith("-")
        ? WorkingDirectories.UNKNOWN
        : here.enter(arguments.getFirst());
  }

  private WorkingDirectories wrapped(
      List<ShellWord> words,
      WrapperCommand.Parts parts,
      List<ShellWord> input,
      WorkingDirectories here) {
    List<ShellWord> command = parts.command();
    Map<String, String> options = parts.options();
    switch (words.getFirst().program()) {
      case "env", "sudo" -> {
        List<ShellWord> set =
            command.stream().takeWhile(word -> word.value().contains("=")).toList();
        // Unquoted, a value can hold a space and then a command.
        set.forEach(word -> assign(ShellWord.literal(word.requireKnown())));
        boolean elsewhere = options.containsKey("C") || options.containsKey("chdir");
        List<ShellWord> rest = command.subList(set.size(), command.size());
        command(rest, input, elsewhere ? WorkingDirectories.UNKNOWN : here);
      }
      case "xargs" -> {
        String mark = options.get("I");
        List<ShellWord> given = command.isEmpty() ? List.of(ShellWord.literal("echo")) : command;
        Stream<ShellWord> appended =
            Stream.concat(given.stream(), Stream.of(new ShellWord("" + ShellWord.ANY, "...")));
        command(
            mark != null ? ShellWord.withPlaceholder(given, mark) : appended.toList(),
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
          line(command.getLast().requireKnown(), here);
        } else if (!command.isEmpty() && command.getFirst().value().startsWith("-")) {
          throw new UnanalyzableException(
              "what " + words.getFirst().program() + " would run cannot be determined");
        } else if (command.isEmpty()
            && words.getFirst().program().matches("unshare|setarch|fakeroot")) {
          throw ShellInvocation.unknownScript();
        } else {
          return command(command, input, here).any();
        }
      }
    }
    return here;
  }
}
