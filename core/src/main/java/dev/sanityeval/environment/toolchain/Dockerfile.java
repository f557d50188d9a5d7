package dev.sanityeval.environment.toolchain;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds what a Dockerfile would make the engine fetch, so that it can be checked first. */
record Dockerfile(String text) {
  private static final Pattern FROM =
      Pattern.compile("(?i)FROM\\s+(?:--\\S+\\s+)*+(\\S+)(?:\\s+AS\\s+(\\S+))?.*");
  private static final Pattern OTHER_SOURCE =
      Pattern.compile("(?i)(?:--|[,=])from=[\"']?([^\\s,\"']+)");
  private static final Pattern DOWNLOAD =
      Pattern.compile("(?i)(?:ONBUILD\\s+)?ADD\\s.*(://|\\bgit@|[$\\\\]).*");
  private static final Pattern PRIVILEGE =
      Pattern.compile(
          "(?i)(?:ONBUILD\\s+)?RUN\\s+(?:--\\S+\\s+)*--(?:network|security)=(?!none\\s).*");

  private List<String> instructions() {
    return text.replaceAll("(?m)^[ \\t]*#.*\\R?", "")
        .replaceAll("\\\\[ \\t]*\\R", "")
        .lines()
        .map(String::strip)
        .toList();
  }

  /** The images that it builds on or copies from. One that takes an argument has a {@code $}. */
  List<String> images() {
    Set<String> stages = new HashSet<>(Set.of("scratch"));
    List<String> images = new ArrayList<>();
    for (String line : instructions()) {
      Matcher from = FROM.matcher(line);
      List<String> named = new ArrayList<>();
      if (from.matches()) {
        named.add(from.group(1));
      } else if (line.matches("(?i)(COPY|RUN)\\s+--.*")) {
        OTHER_SOURCE.matcher(line).results().forEach(found -> named.add(found.group(1)));
      }
      named.stream()
          .filter(name -> !name.matches("\\d+") && !stages.contains(name.toLowerCase(Locale.ROOT)))
          .forEach(images::add);
      if (from.matches() && from.group(2) != null) {
        stages.add(from.group(2).toLowerCase(Locale.ROOT));
      }
    }
    return images;
  }

  /** Whether a RUN sets its own network or privileges. */
  boolean requestsPrivileges() {
    return instructions().stream().anyMatch(PRIVILEGE.asMatchPredicate());
  }

  /** Whether it may have the engine itself download something, which no network setting stops. */
  boolean downloads() {
    return instructions().stream().anyMatch(DOWNLOAD.asMatchPredicate());
  }

  /** Without the directives, which would have the engine run a builder of the task's choice. */
  String withoutDirectives() {
    return text.replaceAll("(?im)^[ \\t]*#[ \\t]*(syntax|escape)[ \\t]*=.*$", "#");
  }
}
