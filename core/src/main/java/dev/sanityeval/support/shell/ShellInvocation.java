package dev.sanityeval.support.shell;

import java.util.List;
import java.util.Optional;

/** Finds the script that a nested shell, such as {@code bash -c SCRIPT}, would run. */
final class ShellInvocation {
  private ShellInvocation() {}

  /** The script from {@code -c} or stdin. Empty for a script file, which is not analyzed. */
  static Optional<String> script(List<ShellWord> arguments, List<ShellWord> input) {
    boolean inline = false;
    boolean fromInput = false;
    int i = 0;
    while (i < arguments.size() && arguments.get(i).value().matches("(?s)[-+].*")) {
      String option = arguments.get(i++).requireKnown();
      if (option.matches("--(version|help)")) {
        return Optional.empty();
      } else if (option.matches("--?")) {
        break;
      } else if (option.matches("[-+][aceflnsuvxE]*o") && i < arguments.size()) {
        arguments.get(i++).requireKnown();
      } else if (!option.matches("[-+][aceflnsuvxE]+|--(login|norc|noprofile|posix)")) {
        throw new UnanalyzableException(
            "what a shell runs with " + option + " cannot be determined");
      }
      inline |= option.matches("[-+]\\w*c\\w*");
      fromInput |= option.matches("[-+]\\w*s\\w*");
    }
    if (i < arguments.size() && inline && !fromInput) {
      return Optional.of(arguments.get(i).requireKnown());
    } else if (i < arguments.size() && !fromInput) {
      requireScriptFile(arguments.get(i));
      return Optional.empty();
    } else if (input.size() == 1 && !inline) {
      return Optional.of(input.getFirst().requireKnown());
    }
    throw unknownScript();
  }

  static void requireScriptFile(ShellWord script) {
    if (script.requireKnown().matches("(?s)(.*/)?(stdin|fd/+\\d+|\\d+)")) {
      throw unknownScript();
    }
  }

  static UnanalyzableException unknownScript() {
    return new UnanalyzableException("it starts a shell that takes its commands from elsewhere");
  }
}
