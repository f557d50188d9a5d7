package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.support.errors.Wording;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A language's runtime or package manager, whose version a project can ask for. */
enum LanguageTool {
  NODE(List.of("node"), "--version", "(?m)^v(\\d[\\d.]*)", "nvm install %s"),
  PYTHON(List.of("python3", "python"), "--version", "Python (\\d[\\d.]*)", "pyenv install %s"),
  BUN(List.of("bun"), "--version", "(?m)^(\\d[\\d.]*)", "npm install --global bun@%s"),
  PNPM(List.of("pnpm"), "--version", "(?m)^(\\d[\\d.]*)", "npm install --global pnpm@%s"),
  GO(List.of("go"), "version", "go version go(\\d[\\d.]*)", "mise use go@%s"),
  // Java 8 calls itself 1.8.
  JAVA(List.of("java"), "-version", "version \"(?:1\\.)?(\\d[\\d.]*)", "mise use java@%s");

  private final String programs;
  final String flag;
  private final Pattern version;
  private final String install;

  LanguageTool(List<String> programs, String flag, String version, String install) {
    this.programs = String.join(" ", programs);
    this.flag = flag;
    this.version = Pattern.compile(version);
    this.install = install;
  }

  /** Looks a tool up by its name in .tool-versions or in package.json's engines. */
  static Optional<LanguageTool> named(String name) {
    String normalized =
        name.toLowerCase(Locale.ROOT)
            .replaceFirst("^nodejs$", "node")
            .replaceFirst("^golang$", "go");
    return Stream.of(values())
        .filter(runtime -> Wording.nameOf(runtime).equals(normalized))
        .findFirst();
  }

  /** Its names on PATH, the usual one first. */
  Stream<String> programs() {
    return Stream.of(programs.split(" ", -1));
  }

  Optional<String> versionIn(String printed) {
    return version.matcher(printed).results().map(found -> found.group(1)).findFirst();
  }

  /** An example command that installs a version. */
  String install(String wanted) {
    return install.replace("%s", wanted);
  }
}
