package dev.sanityeval.environment.sandbox.container;

import dev.sanityeval.environment.engine.EngineClient;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.support.process.ShellQuoting;
import java.util.Map;
import java.util.regex.Pattern;

/** The shell script that starts one command in a container. */
final class ExecScript {
  // The command comes as the first line of stdin, so its token and prompt show in no process list.
  static final String BOOT = "_nl='\n'; IFS= read -r _line && eval \"$_line\"";

  private static final String PRELUDE =
      "unset %s; export SHELL=/bin/bash; [ -x $SHELL ] || SHELL=/bin/sh; "
          .formatted(String.join(" ", EngineClient.PROXIES));

  /** With the process's id and the time of its start, which no later process can have too. */
  static final Pattern STARTED = Pattern.compile("started (\\d+) (?:\\S+ ){19}(\\d+) ");

  private ExecScript() {}

  /** One line, which the command's input follows if it has any. */
  static String of(
      Invocation invocation,
      Map<String, String> base,
      String folder,
      boolean hasInput,
      String redirections) {
    String values =
        "_input=%s; _folder=%s; export %s; set -- %s"
            .formatted(
                hasInput ? "/tmp/.input-$$" : "",
                ShellQuoting.quote(folder),
                ShellQuoting.join(invocation.assignments(base)),
                ShellQuoting.join(invocation.command()));
    // The shell becomes the program, so that the engine reports the program's own exit code.
    // Descriptor 3 is closed for it, but comes back if it cannot be started. The input goes through
    // a file, since Podman's client fails if a program leaves some of it unread.
    String start =
        """
        ; exec 3>&1 >%s 2>&1%s; read -r _line </proc/$$/stat; echo "started $$ ${_line##*) }" >&3; \
        [ -w /proc/self/oom_score_adj ] && echo 1000 2>/dev/null >/proc/self/oom_score_adj; \
        [ -n "$BASH_VERSION" ] && shopt -s execfail; \
        [ -z "$_input" ] || { cat >$_input && exec <$_input && rm $_input; }; \
        cd "$_folder" || exit; trap 'echo unstarted >&3' EXIT; { exec "$@"; } 3>&-\
        """
            .formatted(ContainerInit.OUTPUT, redirections);
    return PRELUDE + values.replace("\n", "'\"$_nl\"'") + start;
  }
}
