package dev.sanityeval.support.shell;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A program that runs the command in its arguments. An option that is not listed makes the line
 * unanalyzable, since it might take a value or change what runs.
 *
 * @param flags the options with no value: letters, then long names, separated by spaces
 * @param valueOptions the options that take a value, in the same form
 * @param operands the number of words between the options and the command
 * @param plain whether it does nothing else that a rule could care about
 */
record WrapperCommand(String flags, String valueOptions, int operands, boolean plain) {
  private static final Map<String, WrapperCommand> KNOWN =
      Map.ofEntries(
          plain("env", "i0v ignore-environment null debug", "uC unset chdir", 0),
          plain("timeout", "vfp preserve-status foreground verbose", "sk signal kill-after", 1),
          plain("nice", "0123456789", "n adjustment", 0),
          plain("nohup", "", "", 0),
          plain("time", "pvq portability verbose quiet", "f format", 0),
          plain("command", "p", "", 0),
          plain("builtin", "", "", 0),
          plain("exec", "cl", "", 0),
          plain("stdbuf", "", "ioe input output error", 0),
          plain("setsid", "cfw ctty fork wait", "", 0),
          plain("ionice", "t ignore", "cn class classdata", 0),
          plain("taskset", "ac all-tasks cpu-list", "", 1),
          plain("chrt", "bfiorRv batch fifo idle other rr", "", 1),
          plain("busybox", "", "", 0),
          plain("toybox", "", "", 0),
          plain(
              "xargs",
              "0rtx null no-run-if-empty verbose exit",
              "IdELnPs delimiter max-args max-procs max-chars",
              0),
          plain("watch", "bcdegptwx exec no-title", "n interval", 0),
          other("sudo", "AbEHknPS preserve-env non-interactive set-home", "ugp user group", 0),
          other("doas", "n", "u", 0),
          other("flock", "sxenoFu shared exclusive nonblock close", "wE timeout wait", 1),
          other("strace", "cCfqrtTvxy", "eopsP", 0),
          other("ltrace", "cCfrStT", "eops", 0),
          other("unshare", "mnpuirUCf map-root-user fork net mount pid user", "", 0),
          other("setarch", "", "", 1),
          other("fakeroot", "", "", 0),
          other("unbuffer", "p", "", 0),
          other("chronic", "ev", "", 0));

  private static Map.Entry<String, WrapperCommand> plain(
      String name, String flags, String valueOptions, int operands) {
    return Map.entry(name, new WrapperCommand(flags, valueOptions, operands, true));
  }

  private static Map.Entry<String, WrapperCommand> other(
      String name, String flags, String valueOptions, int operands) {
    return Map.entry(name, new WrapperCommand(flags, valueOptions, operands, false));
  }

  static Optional<WrapperCommand> named(String program) {
    return Optional.ofNullable(KNOWN.get(program));
  }

  /**
   * @param options by letter or long name; a flag's value is empty
   */
  record Parts(Map<String, String> options, List<ShellWord> command) {}

  Parts split(List<ShellWord> words) {
    Map<String, String> options = new HashMap<>();
    Deque<ShellWord> rest = new ArrayDeque<>(words.subList(1, words.size()));
    Supplier<String> value = () -> rest.isEmpty() ? "" : rest.removeFirst().requireKnown();
    while (!rest.isEmpty() && rest.getFirst().value().startsWith("-")) {
      String option = value.get();
      if (option.equals("--")) {
        break;
      } else if (option.matches("--(help|version)")) {
        return new Parts(options, List.of());
      } else if (!read(option, value, options)) {
        throw new UnanalyzableException(
            "what %s runs with %s cannot be determined"
                .formatted(words.getFirst().program(), option));
      }
    }
    for (int i = 0; i < operands; i++) {
      var _ = value.get();
    }
    return new Parts(options, List.copyOf(rest));
  }

  private boolean read(String option, Supplier<String> next, Map<String, String> options) {
    if (option.startsWith("--")) {
      String[] pair = option.substring(2).split("=", 2);
      boolean takesValue = hasLong(valueOptions, pair[0]);
      options.put(pair[0], pair.length == 2 ? pair[1] : takesValue ? next.get() : "");
      return takesValue || hasLong(flags, pair[0]);
    }
    for (int i = 1; i < option.length(); i++) {
      String letter = option.substring(i, i + 1);
      if (hasLetter(valueOptions, letter)) {
        options.put(letter, i + 1 < option.length() ? option.substring(i + 1) : next.get());
        return true;
      } else if (!hasLetter(flags, letter)) {
        return false;
      }
      options.put(letter, "");
    }
    return option.length() > 1;
  }

  private static boolean hasLong(String list, String name) {
    return (list + " ").contains(" " + name + " ");
  }

  private static boolean hasLetter(String list, String letter) {
    return list.split(" ", 2)[0].contains(letter);
  }
}
