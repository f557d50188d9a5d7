package dev.sanityeval.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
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
 * The user's subscription login for one CLI. Each trial gets a copy. A refresh may revoke the
 * earlier tokens, so new tokens go back to the user at once, and from there to the other trials.
 */
final class SubscriptionLogin {
  private static final int MAX_BYTES = 1 << 20;
  private static final int MIN_TOKEN_LENGTH = 16;

  // Nothing else goes back: some CLIs read addresses, or commands to run, from these same files.
  private static final Pattern TOKEN_FIELD = Pattern.compile("(?i)token|refresh|access|expir");
  private static final Pattern TOKEN = Pattern.compile("(?!.*://)\\w[\\w.~+/=:;|,-]*");

  /** A global lock, because each model in a run has its own instance for the same files. */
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

  /** For an agent that uses no login. */
  static SubscriptionLogin none(Notices notices) {
    return new SubscriptionLogin(Map.of(), Map.of(), notices);
  }

  /** Throws an {@link InputException} if the user is not logged in. */
  static SubscriptionLogin find(
      String agent, LoginSettings settings, ProcessEnvironment environment, Notices notices) {
    Map<String, Path> files = new TreeMap<>();
    for (String name : settings.shares()) {
      files.put(name, FileOps.real(environment.home().resolve(name)));
    }
    files.values().removeIf(file -> !Files.isRegularFile(file));
    files.values().forEach(file -> TextFiles.read(file, file.toString()));
    Map<String, EnvTemplate> variables = new TreeMap<>();
    settings.variables().stream()
        .filter(name -> environment.get(name).isPresent())
        .forEach(name -> variables.put(name, new EnvTemplate("${" + name + "}", "$" + name)));
    if (files.isEmpty() && variables.isEmpty()) {
      Stream<String> paths = settings.shares().stream().map(name -> "~/" + name);
      String places = Stream.concat(paths, settings.variables().stream()).collect(joining(" or "));
      throw new InputException(
          "--use-login: agent %s has no login in %s. Log in with `%s`, or use a key."
              .formatted(agent, places, settings.command()));
    }
    return new SubscriptionLogin(files, variables, notices);
  }

  LaunchOverrides overlay() {
    return new LaunchOverrides(List.of(), variables, Map.of());
  }

  Set<String> paths() {
    return files.keySet();
  }

  /** One trial's copy. Close it after the sandbox, to save the last refresh. */
  final class Copy implements AutoCloseable {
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

    @Override
    public void close() {
      sync(true);
    }

    /** Exchanges new tokens. Once the agent has {@code ended}, no file can be half written. */
    void sync(boolean ended) {
      for (String name : files.keySet()) {
        try {
          exchange(name, ended);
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

    private void exchange(String name, boolean ended) throws IOException {
      Path users = requireNonNull(files.get(name));
      Path copy = requireNonNull(folders.get(folderOf(name))).resolve(FileOps.name(Path.of(name)));
      synchronized (FILES) {
        String outside = Files.readString(users);
        boolean changedOutside = !outside.equals(lastOutside.get(name));
        String before = lastInside.getOrDefault(name, "");
        String inside = readUntrusted(copy);
        if (!inside.equals(before)) {
          redactor.addSecrets(tokensIn(inside));
          Optional<String> renewed = renew(outside, before, inside, ended);
          if (renewed.isPresent()) {
            backUp(users, outside);
            outside = renewed.get();
            DurableFiles.writePrivate(users, outside);
            lastInside.put(name, inside);
          }
        }
        if (changedOutside) {
          redactor.addSecrets(tokensIn(outside));
          DurableFiles.writePrivate(copy, outside);
          lastInside.put(name, outside);
        }
        lastOutside.put(name, outside);
      }
    }
  }

  /** The new text comes from the sandbox, so it might not be a valid token. */
  private void backUp(Path file, String text) throws IOException {
    if (backedUp.add(file)) {
      Path backup = file.resolveSibling(FileOps.name(file) + ".before-sanity");
      DurableFiles.writePrivate(backup, text);
      notices.info(
          "The agent refreshed your login in %s. The earlier one is in %s"
              .formatted(file, FileOps.name(backup)));
    }
  }

  private static String folderOf(String name) {
    return String.valueOf(Path.of(Sandbox.HOME, name).getParent());
  }

  /** Empty for anything but a small regular file. Opened for writing too, a FIFO does not block. */
  private static String readUntrusted(Path file) {
    try (FileChannel channel = FileChannel.open(file, READ, WRITE, NOFOLLOW_LINKS)) {
      return channel.size() > MAX_BYTES
          ? ""
          : new String(Channels.newInputStream(channel).readNBytes((int) channel.size()), UTF_8);
    } catch (IOException _) {
      return "";
    }
  }

  /** The user's file with the tokens that changed inside, if any. A logout is not copied back. */
  private static Optional<String> renew(
      String outside, String before, String inside, boolean ended) {
    Optional<ObjectNode> users = Json.parseSettings(outside);
    if (users.isEmpty()) {
      // An encrypted login is one long word.
      boolean complete = ended && inside.length() >= MIN_TOKEN_LENGTH;
      boolean words =
          TOKEN.matcher(inside.strip()).matches() && TOKEN.matcher(outside.strip()).matches();
      return complete && words ? Optional.of(inside) : Optional.empty();
    }
    JsonNode old = Json.parseSettings(before).orElseGet(Json::object);
    JsonNode now = Json.parseSettings(inside).orElseGet(Json::object);
    JsonNode renewed = withTokens(users.get(), old, now, false);
    return Optional.of(renewed).filter(json -> !json.equals(users.get())).map(Json::pretty);
  }

  /** {@code ofTokens} says whether this field, or one around it, is named for tokens. */
  private static JsonNode withTokens(
      JsonNode users, JsonNode before, JsonNode now, boolean ofTokens) {
    if (users.isObject()) {
      ObjectNode copy = Json.object();
      users.forEachEntry((name, value) -> {
        boolean token = ofTokens || TOKEN_FIELD.matcher(name).find();
        copy.set(name, withTokens(value, before.path(name), now.path(name), token));
      });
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

  private static boolean isSecretField(String name) {
    return Secrets.isSecretName(name) || TOKEN_FIELD.matcher(name).find();
  }

  private static Stream<String> tokensIn(JsonNode json, boolean secret) {
    if (json.isObject()) {
      return json.propertyStream()
          .flatMap(field -> tokensIn(field.getValue(), secret || isSecretField(field.getKey())));
    }
    return json.isArray()
        ? json.valueStream().flatMap(item -> tokensIn(item, secret))
        : Stream.of(json.asString("")).filter(_ -> secret);
  }
}
