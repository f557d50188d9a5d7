package dev.sanityeval.environment.toolchain;

import static java.util.stream.Collectors.joining;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.sanityeval.domain.task.ReportFilePattern;
import dev.sanityeval.domain.task.SetupCommand;
import dev.sanityeval.domain.task.TestReportFormat;
import dev.sanityeval.environment.cache.PackageSet;
import dev.sanityeval.support.config.TomlFile;
import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TextFiles;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads one toolchain file. */
final class ToolchainReader {
  private ToolchainReader() {}

  /** Throws an {@link InputException} with every error in the file. */
  static Toolchain read(String name, Path file, String origin) {
    String text = TextFiles.read(file, origin);
    Problems problems = new Problems();
    TomlSection root = TomlSection.root(List.of(TomlFile.parse(text, origin)), problems);
    root.require("report");
    TestReportFormat report = TestReportFormat.read(root).orElse(TestReportFormat.EXIT_CODE);
    TomlSection solution = root.table("solution");
    TomlSection setup = root.table("setup");
    Toolchain.Warmup warmup = warmup(root.table("warm"), file);
    List<ReceiptRule> receipts =
        root.tables("receipt").stream().map(table -> receipt(table, file)).toList();
    String named =
        (warmup == null ? "" : warmup.files().hash())
            + receipts.stream().map(ReceiptRule::outsideText).collect(joining());
    Toolchain toolchain =
        new Toolchain(
            name,
            origin,
            Blake3.of(text.replace("\r\n", "\n") + named),
            PackageSet.read(name, root),
            root.texts("version_command"),
            root.variables("env"),
            root.texts("path"),
            report,
            sourceRules(solution),
            root.tables("runner").stream().map(table -> runner(table, report)).toList(),
            root.tables("canary").stream().map(ToolchainReader::canary).toList(),
            receipts,
            inlineTests(root.table("inline_tests")),
            warmup,
            new Toolchain.Online(
                setup.variables("env"),
                setup.texts("pass_env"),
                setup.texts("pass_files"),
                setup.texts("private_env"),
                setup.texts("private_files")),
            root.tables("error").stream().map(ToolchainReader::errorRule).toList());
    root.rejectUnknownKeys();
    problems.throwIfAny();
    return toolchain;
  }

  private static @Nullable InlineTestRule inlineTests(TomlSection table) {
    return table.exists()
        ? new InlineTestRule(
            pattern(table, "start"), pattern(table, "unless"), pattern(table, "literals"))
        : null;
  }

  private static SourceRules sourceRules(TomlSection table) {
    return new SourceRules(
        globs(table, "include"),
        globs(table, "exclude"),
        globs(table, "except"),
        globs(table, "hooks"),
        table.tables("advice").stream().map(ToolchainReader::advice).toList());
  }

  private static SourceRules.Advice advice(TomlSection table) {
    table.require("when_protected");
    return new SourceRules.Advice(globs(table, "when_protected"), table.requiredText("text"));
  }

  private static ReportFlags runner(TomlSection table, TestReportFormat usual) {
    table.require("command");
    return new ReportFlags(
        table.texts("command"),
        TestReportFormat.read(table).orElse(usual),
        table.texts("flags"),
        table.variables("env"),
        ReportFilePattern.read(table).orElse(null),
        table.flag("append_hidden").orElse(false),
        SetupCommand.read(table.table("setup")).orElse(null),
        table.text("needs").orElse(null));
  }

  private static Toolchain.ErrorRule errorRule(TomlSection table) {
    return new Toolchain.ErrorRule(
        table.requiredText("kind"),
        pattern(table, "pattern"),
        table.flag("with_next_line").orElse(false));
  }

  private static Toolchain.Canary canary(TomlSection table) {
    return new Toolchain.Canary(
        pattern(table, "when"), pattern(table, "before"), table.requiredText("text"));
  }

  private static ReceiptRule receipt(TomlSection table, Path file) {
    ReceiptRule.Helper append = helper(table, "append", file);
    return new ReceiptRule(
        globs(table, "include"),
        globs(table, "exclude"),
        table.keys().contains("unless") ? pattern(table, "unless") : null,
        table.keys().contains("literals") ? pattern(table, "literals") : null,
        table.tables("insert").stream().map(ToolchainReader::insertion).toList(),
        append == null ? "" : append.text(),
        helper(table, "helper", file),
        table.variables("env"));
  }

  private static ReceiptRule.Insertion insertion(TomlSection table) {
    boolean after = !table.keys().contains("before");
    String text = table.text("text").orElse("");
    String close = table.text("close").orElse("");
    if ((text + close).contains("\n")) {
      table.problem("text", "has a line break, which would move line numbers. Remove it.");
    }
    return new ReceiptRule.Insertion(
        pattern(table, after ? "after" : "before"), after, text, close);
  }

  private static ReceiptRule.@Nullable Helper helper(TomlSection table, String key, Path file) {
    Path named = table.text(key).map(file::resolveSibling).orElse(null);
    try {
      return named == null
          ? null
          : new ReceiptRule.Helper(FileOps.name(named), FileData.read(named).text());
    } catch (IOException e) {
      table.problem(key, "cannot be read: " + Wording.describe(e));
      return null;
    }
  }

  private static Toolchain.@Nullable Warmup warmup(TomlSection table, Path file) {
    if (!table.exists()) {
      return null;
    }
    Map<String, FileData> files = new HashMap<>();
    Optional<Path> folder = table.text("folder").map(file::resolveSibling);
    try {
      if (folder.isPresent()) {
        for (var entry : FileOps.filesBelow(folder.get().toRealPath()).entrySet()) {
          files.put(entry.getKey(), FileData.read(entry.getValue()));
        }
      }
    } catch (IOException e) {
      table.problem("folder", "cannot be read: " + Wording.describe(e));
    }
    return new Toolchain.Warmup(
        List.of("sh", "-ec", table.requiredText("script")),
        FileTree.of(files),
        table.flag("cache_only").orElse(false));
  }

  private static List<PathMatcher> globs(TomlSection table, String key) {
    List<PathMatcher> globs = new ArrayList<>();
    for (String glob : table.texts(key)) {
      try {
        globs.add(FileSystems.getDefault().getPathMatcher("glob:" + glob));
      } catch (IllegalArgumentException _) {
        table.problem(key, "has \"" + glob + "\", which is not a valid glob. Check its brackets.");
      }
    }
    return globs;
  }

  private static Pattern pattern(TomlSection table, String key) {
    try {
      return Pattern.compile(table.requiredText(key));
    } catch (PatternSyntaxException e) {
      table.problem(key, "is not a valid RE2 pattern: " + e.getDescription() + ".");
      return Pattern.compile("");
    }
  }
}
