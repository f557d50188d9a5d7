package dev.sanityeval.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.support.config.EnvTemplate;
import dev.sanityeval.support.config.LaunchOverrides;
import dev.sanityeval.support.config.LoginSettings;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.Redactor;
import dev.sanityeval.support.io.TextFiles;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The user's subscription login for one CLI. Each trial gets a copy. A refresh may void the tokens
 * before it, so new tokens go back to the user at once, and from there to the other trials.
 */
final class SubscriptionLogin {
  private static final int MAX_BYTES = 1 << 20;
  private static final int MIN_TOKEN_LENGTH = 16;

  // Nothing else goes back: some CLIs read addresses, or commands to run, from these same files.
  private static final Pattern TOKEN_FIELD = Pattern.compile("(?i)token|refresh|access|expir");
  private static final Pattern TOKEN = Pattern.compile("(?!.*://)\\w[\\w.~+/=:;|,-]*");

  /** Runs with different models have a Login each, and the same files. */
  private static final Object FILES = new Object();

  private final Map<String, Path> files;
  private final Map<String, EnvTemplate> variables;
  private final Notices notices;
  private final Set<Path> backedUp = new HashSet<>();

  private SubscriptionLogin(
      Map<String, Path> files, Map<String, EnvTemplate> variables, Notices notices) {
    this.files = files;
    this.variables = variables;
    this.notices = notices;
  }

  /**
   * @throws InputException if the user is not logged in
   */
  static SubscriptionLogin find(
      String agent, LoginSettings settings, ProcessEnvironment environment, Notices notices) {
    Map<String, Path> files = new TreeMap<>();
    settings
        .shares()
        .forEach(name -> files.put(name, FileOps.real(environment.home().resolve(name))));
    files.values().removeIf(file -> !Files.isRegularFile(file));
    files.values().forEach(file -> TextFiles.read(file, file.toString()));
    Map<String, EnvTemplate> variables = new TreeMap<>();
    settings.variables().stream()
        .filter(name -> environment.get(name).isPresent())
        .forEach(name -> variables.put(name, new EnvTemplate("${" + name + "}", "$" + name)));
    if (files.isEmpty() && variables.isEmpty()) {
      throw new InputException(
          "--use-login: agent %s has no login in %s. Log in with `%s`, or use a key."
              .formatted(
                  agent,
                  Stream.concat(
                          settings.shares().stream().map(name -> "~/" + name),
                          settings.variables().stream())
                      .collect(joining(" or ")),
                  settings.command()));
    }
    return new SubscriptionLogin(files, variables, notices);
  }

  LaunchOverrides overlay() {
    return new LaunchOverrides(List.of(), variables, Map.of());
  }

  Set<String> paths() {
    return files.keySet();
  }

  /** One trial's copy. */
  final class Copy {
    private final Redactor redactor;
    private final Map<String, Path> folders = new TreeMap<>();
    private final Map<String, String> lastInside = new HashMap<>();
    private final Map<String, String> lastOutside = new HashMap<>();
    private boolean warned;

    Copy(Path scratch, Redactor redactor) throws IOException {
      this.redactor = redactor;
      for (String name : files.keySet()) {
        if (!folders.containsKey(folderOf(name))) {
          folders.put(
              folderOf(name), Files.createDirectory(scratch.resolve("folder-" + folders.size())));
        }
        exchange(name, false);
      }
    }

    /** Folders, since a CLI replaces its file by a rename. A mount point cannot become a link. */
    List<Mount> mounts() {
      return folders.entrySet().stream()
          .<Mount>map(folder -> new Mount.Bind(folder.getValue(), folder.getKey(), true))
          .toList();
    }

    /**
     * @param atRest whether the agent has ended, so that a file cannot be half written
     */
    void sync(boolean atRest) {
      for (String name : files.keySet()) {
        try {
          exchange(name, atRest);
        } catch (IOException e) {
          if (!warned) {
            notices.warn(
                "a refreshed login could not be kept, so you may have to log in again: "
                    + Wording.describe(e));
          }
          warned = true;
        }
      }
    }

    private void exchange(String name, boolean atRest) throws IOException {
      Path users = requireNonNull(files.get(name));
      Path copy = requireNonNull(folders.get(folderOf(name))).resolve(FileOps.name(Path.of(name)));
      synchronized (FILES) {
        String outside = Files.readString(users);
        boolean changedOutside = !outside.equals(lastOutside.get(name));
        String before = lastInside.getOrDefault(name, "");
        String inside = readUntrusted(copy);
        if (!inside.equals(before)) {
          redactor.learn(tokensIn(inside));
          Optional<String> renewed = renew(outside, before, inside, atRest);
          if (renewed.isPresent()) {
            backUp(users, outside);
            outside = renewed.get();
            DurableFiles.writePrivate(users, outside);
            lastInside.put(name, inside);
          }
        }
        if (changedOutside) {
          redactor.learn(tokensIn(outside));
          DurableFiles.writePrivate(copy, outside);
          lastInside.put(name, outside);
        }
        lastOutside.put(name, outside);
      }
    }
  }

  /** What comes back is the sandbox's word, and might not be a token at all. */
  private void backUp(Path file, String text) throws IOException {
    if (backedUp.add(file)) {
      Path backup = file.resolveSibling(FileOps.name(file) + ".before-sanity");
      DurableFiles.writePrivate(backup, text);
      notices.info(
          "The agent refreshed your login in "
              + file
              + ". The earlier one is in "
              + FileOps.name(backup));
    }
  }

  private static String folderOf(String name) {
    return String.valueOf(Path.of(Sandbox.HOME, name).getParent());
  }

  /** Empty for anything but a small regular file. Opened for writing too, a FIFO does not block. */
  private static String readUntrusted(Path file) {
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE, NOFOLLOW_LINKS)) {
      return channel.size() > MAX_BYTES
          ? ""
          : new String(Channels.newInputStream(channel).readNBytes((int) channel.size()), UTF_8);
    } catch (IOException _) {
      return "";
    }
  }

  /**
   * The user's file with the tokens that changed inside; empty if none did. A logout stays inside.
   */
  private static Optional<String> renew(
      String outside, String before, String inside, boolean atRest) {
    Optional<ObjectNode> users = Json.parseSettings(outside);
    if (users.isEmpty()) {
      // An encrypted login is one long word.
      return Optional.of(inside)
          .filter(_ ->
              atRest
                  && inside.length() >= MIN_TOKEN_LENGTH
                  && TOKEN.matcher(inside.strip()).matches()
                  && TOKEN.matcher(outside.strip()).matches());
    }
    JsonNode renewed =
        withTokens(
            users.get(),
            Json.parseSettings(before).orElseGet(Json::object),
            Json.parseSettings(inside).orElseGet(Json::object),
            false);
    return Optional.of(renewed).filter(json -> !json.equals(users.get())).map(Json::pretty);
  }

  /**
   * @param ofTokens whether this field, or one around it, is named for tokens
   */
  private static JsonNode withTokens(
      JsonNode users, JsonNode before, JsonNode now, boolean ofTokens) {
    if (users.isObject()) {
      ObjectNode copy = Json.object();
      users.forEachEntry((name, value) ->
          copy.set(
              name,
              withTokens(
                  value,
                  before.path(name),
                  now.path(name),
                  ofTokens || TOKEN_FIELD.matcher(name).find())));
      return copy;
    }
    if (users.isArray()) {
      return Json.tree(
          IntStream.range(0, users.size())
              .mapToObj(i -> withTokens(users.path(i), before.path(i), now.path(i), ofTokens))
              .toList());
    }
    String text = now.asString("");
    boolean usable =
        now.isNumber()
            ? !users.isString() && now.asDouble() > 0
            : now.isString()
                && TOKEN.matcher(text).matches()
                && text.length() >= Math.min(MIN_TOKEN_LENGTH, users.asString("").length());
    return ofTokens && usable && !now.equals(before) ? now : users;
  }

  private static List<String> tokensIn(String text) {
    return Json.parseSettings(text)
        .map(json -> tokensIn(json, false))
        .orElse(Stream.of(text.strip()))
        .filter(token -> token.length() >= MIN_TOKEN_LENGTH && TOKEN.matcher(token).matches())
        .limit(100)
        .toList();
  }

  private static Stream<String> tokensIn(JsonNode json, boolean secret) {
    if (json.isObject()) {
      return json.propertyStream()
          .flatMap(field ->
              tokensIn(
                  field.getValue(),
                  secret
                      || Secrets.isSecretName(field.getKey())
                      || TOKEN_FIELD.matcher(field.getKey()).find()));
    }
    return json.isArray()
        ? json.valueStream().flatMap(item -> tokensIn(item, secret))
        : Stream.of(json.asString("")).filter(_ -> secret);
  }
}
