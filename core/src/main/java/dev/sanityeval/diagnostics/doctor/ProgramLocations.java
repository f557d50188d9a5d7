package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where programs are found, and who put them there. */
final class ProgramLocations {
  /** Those on which work in a project usually depends. */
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

  /** The path, with the file that it leads to and the installer that it belongs to. */
  static String describe(Path program) {
    Path real = FileOps.real(program);
    Matcher manager = MANAGER.matcher(program + " " + real);
    return program
        + (real.equals(program) ? "" : " -> " + real)
        + (manager.find() ? " (" + manager.group(1) + ")" : "");
  }

  /** A line of shell that puts the program's folder first. */
  static String putFirst(Path program) {
    return "export PATH=" + ShellQuoting.quote(String.valueOf(program.getParent())) + ":\"$PATH\"";
  }
}
