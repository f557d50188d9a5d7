package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.FileOps;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where programs are on PATH, and which version manager installed them. */
final class ProgramLocations {
  /** The common development tools, which a project is likely to need. */
  static final List<String> TOOLS =
      List.of(
          "node", "npm", "npx", "pnpm", "yarn", "bun", "deno", "python", "python3", "pip", "pip3",
          "uv", "poetry", "go", "java", "javac", "mvn", "gradle", "cargo", "rustc", "ruby", "git",
          "gh", "make", "rg");

  private static final Pattern MANAGER =
      Pattern.compile(
          "/\\.?(nvm|fnm|volta|nodenv|pyenv|goenv|jenv|asdf|mise|sdkman|corepack|homebrew|linuxbrew|nix|snap|venv|(?:mini|ana)?conda)[\\d_]*(?:multishells)?/");

  private ProgramLocations() {}

  static List<Path> folders(ProcessEnvironment environment) {
    return Pattern.compile(":")
        .splitAsStream(environment.get("PATH").orElse(""))
        .map(environment::path)
        .distinct()
        .toList();
  }

  /** The path, with its link target and its version manager. */
  static String describe(Path program) {
    Path real = FileOps.real(program);
    Matcher manager = MANAGER.matcher(program + " " + real);
    return program
        + (real.equals(program) ? "" : " -> " + real)
        + (manager.find() ? " (" + manager.group(1) + ")" : "");
  }
}
