package dev.sanityeval.policy;

import dev.sanityeval.shell.Effect;
import dev.sanityeval.shell.Folders;
import dev.sanityeval.shell.ShellLine;
import dev.sanityeval.shell.Unclear;
import dev.sanityeval.shell.Word;
import dev.sanityeval.trace.NeutralCall;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Takes a tool call apart into what it would do. */
final class Acts {
  private static final int MOST = 2000;

  private static final List<String> COMMANDS = List.of("command", "cmd", "commands");
  private static final List<String> FOLDERS = List.of("workdir", "cwd", "dir_path", "directory");
  private static final List<String> PATHS =
      List.of(
          "path",
          "file_path",
          "filePath",
          "absolute_path",
          "notebook_path",
          "dir_path",
          "directory",
          "folder",
          "paths",
          "files",
          "file_paths");
  private static final List<String> ROLES =
      List.of("role", "subagent_type", "agent_type", "agent_name", "agent");

  /** These and the next are matched in lower case, with no underscores. */
  private static final Pattern SEARCHES =
      Pattern.compile(
          "glob|grep(search)?|rg|ls|list(dir(ectory)?|files)?|find|search(filecontent|codebase)|viewimage");

  /** They touch nothing but the agent's own notes and what it has already started. */
  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "todo(write|read|list)|writetodos|update(plan|topic)|(enter|exit)planmode|submitandexit"
              + "|task(create|update|get|list|output|stop|complete)|bashoutput|killshell|readbash"
              + "|toolsearch|reportintent|wait(agent)?|closeagent");

  private static final Pattern PATCHED =
      Pattern.compile("(?md)^\\s*+\\*\\*\\* (?:(?:Add|Update|Delete) File|Move to):(.*)$");
  private static final Pattern URL = Pattern.compile("\\w++://\\S++");

  private final Site site;
  private final Set<Act> acts = new LinkedHashSet<>();

  private Acts(Site site) {
    this.site = site;
  }

  /**
   * @throws Unclear if the call does not tell
   */
  static List<Act> of(NeutralCall call, Site site) {
    Acts all = new Acts(site);
    ToolScript.unfold(call).forEach(all::add);
    return List.copyOf(all.acts);
  }

  private void add(NeutralCall call) {
    JsonNode input = call.input();

    switch (call.tool()) {
      case "Bash" -> {
        commands(call, required(texts(input, COMMANDS), "command"));
        if (!input.path("env").isEmpty()
            || !input.path("shell").asString("sh").matches("((/usr)?/bin/)?(ba|da|z)?sh")) {
          throw new Unclear("the call sets its own shell or variables");
        }
      }
      case "Read" -> {
        List<String> paths = texts(input, PATHS);
        paths = paths.isEmpty() ? texts(input, List.of("include")) : paths;
        required(paths, "path").forEach(path -> file(Tool.READ, path, true));
      }
      case "Write" -> {
        List<String> paths = new ArrayList<>(patched(input));
        // The path that stands for a patch in the trace is only the first of these.
        if (paths.isEmpty() || !call.agentTool().matches("(?i)apply_?patch")) {
          paths.addAll(texts(input, PATHS));
        }
        required(paths, "path").forEach(path -> file(Tool.WRITE, path, true));
      }
      case "Fetch" -> {
        List<String> urls = new ArrayList<>(texts(input, List.of("url", "urls")));
        if (urls.isEmpty() || call.agentTool().equals("web_fetch")) {
          URL.matcher(call.text("prompt")).results().forEach(found -> urls.add(found.group()));
        }
        required(urls, "address").forEach(url -> acts.add(AddressScope.act(url)));
      }
      case "Agent" -> {
        List<String> roles = texts(input, ROLES);
        (roles.isEmpty() ? List.of("") : roles)
            .forEach(role -> acts.add(Act.named(Tool.AGENT, role, true)));
      }
      default -> other(call);
    }
  }

  private void other(NeutralCall call) {
    JsonNode input = call.input();
    String plain = call.tool().toLowerCase(Locale.ROOT).replace("_", "");
    List<String> paths = texts(input, PATHS);
    if (SEARCHES.matcher(plain).matches()) {
      acts.add(Act.named(Tool.TOOL, call.tool(), false));
      (paths.isEmpty() ? List.of(".") : paths).forEach(path -> file(Tool.READ, path, true));
      String pattern = plain.equals("glob") ? call.text("pattern") : "";
      if (pattern.startsWith("/") || pattern.contains("..")) {
        acts.add(Act.unknown(Tool.READ, pattern));
      }
      return;
    }
    boolean polls = plain.equals("writestdin") && call.text("chars").isEmpty();
    acts.add(Act.named(Tool.TOOL, call.tool(), !polls && !BOOKKEEPING.matcher(plain).matches()));
    // What an unknown tool does with these is a guess, so it is the most that it could.
    commands(call, texts(input, COMMANDS));
    for (String path : paths) {
      file(Tool.READ, path, false);
      file(Tool.WRITE, path, false);
    }
  }

  private void commands(NeutralCall call, List<String> lines) {
    Folders start = site.folders();
    for (String folder : texts(call.input(), FOLDERS)) {
      start = folder.isEmpty() ? start : start.enter(Word.literal(folder));
    }
    for (String line : lines) {
      List<Effect> effects = ShellLine.read(line, start).effects();
      if (effects.size() > MOST) {
        throw new Unclear("it names more than the limit of " + MOST + " commands and files");
      }
      if (effects.stream()
          .noneMatch(e -> e instanceof Effect.Command command && !command.wrapper())) {
        acts.add(Act.named(Tool.BASH, "", true));
      }
      for (Effect effect : effects) {
        switch (effect) {
          case Effect.Command command -> {
            acts.add(CommandScope.act(command));
            if (command.words().getFirst().program().matches("apply_?patch")) {
              acts.add(Act.unknown(Tool.WRITE, "the files of a patch"));
            }
          }
          case Effect.File file -> {
            Tool tool = file.writes() ? Tool.WRITE : Tool.READ;
            String path = file.path();
            acts.addAll(
                path == null
                    ? List.of(Act.unknown(tool, file.spelled()))
                    : site.acts(tool, path, !file.operand()));
          }
        }
      }
    }
  }

  private void file(Tool tool, String path, boolean needsAllow) {
    if (path.contains("\0") || path.contains("://")) {
      throw new Unclear("a path in it is not a plain path");
    }
    // Tools differ on whether they trim a path and expand ~.
    for (String reading : new LinkedHashSet<>(List.of(path, path.strip()))) {
      acts.addAll(site.acts(tool, reading, needsAllow));
    }
  }

  private static List<String> patched(JsonNode input) {
    return texts(input, List.of("text", "patchText", "patch", "input")).stream()
        .flatMap(patch -> PATCHED.matcher(patch).results())
        .map(found -> found.group(1).strip())
        .toList();
  }

  private static List<String> required(List<String> found, String what) {
    if (found.isEmpty() || found.size() > MOST) {
      throw new Unclear("the call has no " + what + ", or too many");
    }
    return found;
  }

  /** Under every name, since it is not known which of them the agent reads. */
  private static List<String> texts(JsonNode input, List<String> keys) {
    List<String> texts = new ArrayList<>();
    for (String key : keys) {
      JsonNode value = input.path(key);
      for (JsonNode item : value.isArray() ? value.values() : List.of(value)) {
        JsonNode text = item.isObject() ? item.path("path") : item;
        if (text.isString()) {
          texts.add(text.asString());
        } else if (!item.isMissingNode() && !item.isNull()) {
          throw new Unclear("its " + key + " is not text");
        }
      }
    }
    return texts;
  }
}
