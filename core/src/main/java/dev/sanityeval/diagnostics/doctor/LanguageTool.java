package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.support.errors.Wording;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A language's runtime or package manager, whose version a project can ask for. */
enum LanguageTool {
  NODE("node", "--version", "(?m)^v(\\d[\\d.]*)", "nvm install %s"),
  PYTHON("python3 python", "--version", "Python (\\d[\\d.]*)", "pyenv install %s"),
  BUN("bun", "--version", "(?m)^(\\d[\\d.]*)", "npm install --global bun@%s"),
  PNPM("pnpm", "--version", "(?m)^(\\d[\\d.]*)", "npm install --global pnpm@%s"),
  GO("go", "version", "go version go(\\d[\\d.]*)", "mise use go@%s"),
  // Java 8 calls itself 1.8.
  JAVA("java", "-version", "version \"(?:1\\.)?(\\d[\\d.]*)", "mise use java@%s");

  private final String programs;
  final String flag;
  private final Pattern version;
  private final String install;

  LanguageTool(String programs, String flag, String version, String install) {
    this.programs = programs;
    this.flag = flag;
    this.version = Pattern.compile(version);
    this.install = install;
  }

  /** Looks a tool up by its name in .tool-versions or in package.json's engines. */
  static Optional<LanguageTool> named(String name) {
    String id = name.toLowerCase(Locale.ROOT).replaceFirst("^(?:(node)js|(go)lang)$", "$1$2");
    return Stream.of(values()).filter(tool -> Wording.nameOf(tool).equals(id)).findFirst();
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
