package dev.sanityeval.authoring.git;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.authoring.git.GitRepository.Commit;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.TextFiles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * The pull requests and issues that {@code gh pr list --json} and {@code gh issue list --json}
 * print.
 */
final class PullRequests {
  private static final int MAX_MEBIBYTES = 64;
  private static final Pattern CLOSES =
      Pattern.compile("(?i)\\b(?:clos|fix|resolv)\\w*:? +((?:#|\\S+/issues/)(\\d{1,9}))\\b");
  private static final Pattern OWN_NUMBER =
      Pattern.compile("^Merge pull request #(\\d{1,9})\\b|\\(#(\\d{1,9})\\)$");
  private static final Pattern TEMPLATE =
      Pattern.compile(
          "(?s)<!--.*?-->|(?m-s)^\\s*[-*] \\[[ xX]].*\\n?|(?s)```(?:diff|patch|suggestion).*?```");

  private final Map<String, JsonNode> byNumber = new HashMap<>();
  private final Map<String, JsonNode> byCommit = new HashMap<>();

  /**
   * @throws InputException if a file is not such a list
   */
  PullRequests(List<Path> files, Function<Path, String> show) {
    for (Path file : files) {
      String name = show.apply(file);
      if (file.toFile().length() > MAX_MEBIBYTES << 20) {
        throw new InputException(
            name, "is over the limit of " + MAX_MEBIBYTES + " MiB. Ask gh for fewer fields.");
      }
      List<JsonNode> entries =
          Json.parse(TextFiles.read(file, name))
              .map(json -> json.isArray() ? json.valueStream().toList() : List.of(json))
              .orElse(null);
      if (entries == null
          || !entries.stream()
              .allMatch(entry ->
                  entry.has("title") && (entry.has("number") || entry.has("mergeCommit")))) {
        throw new InputException(
            name,
            "is not a JSON list with `number` and `title`. Make it with: gh pr list --state merged --limit 500 --json number,url,title,body,mergeCommit,closingIssuesReferences");
      }
      for (JsonNode entry : entries) {
        byNumber.put(entry.path("number").asString(""), entry);
        byCommit.put(entry.at("/mergeCommit/oid").asString(""), entry);
      }
    }
  }

  /** Whether a commit's subject says that it is a pull request. */
  static boolean isNumbered(String subject) {
    return OWN_NUMBER.matcher(subject).find();
  }

  private Optional<JsonNode> of(Commit commit) {
    return Optional.ofNullable(byCommit.get(commit.id()))
        .or(() ->
            OWN_NUMBER
                .matcher(commit.subject())
                .results()
                .findFirst()
                .map(found -> byNumber.get(requireNonNullElse(found.group(1), found.group(2)))));
  }

  /** The subjects of a pull request's commits, newest first, if it ends at this one. */
  List<String> subjectsEndingAt(Commit commit) {
    return byCommit
        .getOrDefault(commit.id(), Json.object())
        .path("commits")
        .valueStream()
        .map(one -> one.path("messageHeadline").asString("").replace("…", ""))
        .toList()
        .reversed();
  }

  /**
   * The commit's pull request in place of its message, if there is one, and the issues that it
   * closes.
   */
  String describe(Commit commit, String message) {
    Optional<JsonNode> request = of(commit);
    String text = message;
    if (request.isPresent()) {
      String body = body(request.get());
      String rest = message.lines().skip(1).collect(joining("\n")).strip();
      text = title(request.get()) + "\n\n" + (body.isEmpty() ? rest : body);
    }
    Map<String, JsonNode> issues = new LinkedHashMap<>();
    request.stream()
        .flatMap(one -> one.path("closingIssuesReferences").valueStream())
        .forEach(issue -> issues.put(issue.path("number").asString(""), issue));
    CLOSES
        .matcher(text + "\n" + message)
        .results()
        .forEach(found ->
            issues.putIfAbsent(
                found.group(2),
                found.group(1).startsWith("#")
                    ? Json.object()
                    : Json.object().put("url", found.group(1))));
    StringBuilder all = new StringBuilder(text.strip());
    issues.forEach((number, named) -> {
      JsonNode issue = byNumber.getOrDefault(number, named);
      // An address may lead to another repository's issue of the same number.
      String ours =
          issue.path("url").asString(request.map(one -> one.path("url").asString("")).orElse(""));
      boolean foreign =
          named.has("url")
              && (ours.isEmpty()
                  ? !named.has("number")
                  : !repositoryOf(ours).equals(repositoryOf(named.path("url").asString(""))));
      if (issue.has("title") && !foreign) {
        all.append("\n\n## Issue: " + title(issue) + "\n\n" + body(issue));
      }
    });
    return all.toString().strip();
  }

  private static String repositoryOf(String url) {
    return url.replaceFirst("/(issues|pull)/.*", "");
  }

  private static String title(JsonNode entry) {
    return Wording.oneLine(entry.path("title").asString(""));
  }

  private static String body(JsonNode entry) {
    String text = Wording.shorten(entry.path("body").asString(""), 20_000).replace("\r\n", "\n");
    return TEMPLATE.matcher(text).replaceAll("").strip();
  }
}
