package dev.sanityeval.gateway.policy;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.shell.WorkingDirectories;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The scope of a Fetch rule: a host and a path. It is matched against {@code host/path}. */
record AddressScope(String host, String path) implements RuleScope {
  private static final Pattern FORM =
      Pattern.compile("(?i)(?:https?://)?((?:\\*\\.)?[\\w.-]+|\\*)(/\\S*)?");

  static AddressScope parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new InputException(
          "is not an address. Write example.org, *.example.org or example.org/docs/*.");
    }
    String path = requireNonNullElse(form.group(2), "/");
    return new AddressScope(form.group(1).toLowerCase(Locale.ROOT), path.equals("/") ? "/*" : path);
  }

  static ToolEffect toolEffect(String url) {
    try {
      URI uri = new URI(url.contains("://") ? url : "https://" + url);
      if (uri.getHost() != null && uri.getScheme().matches("(?i)https?")) {
        String subject =
            uri.getHost().toLowerCase(Locale.ROOT).replaceFirst("\\.$", "")
                + WorkingDirectories.normal("/" + uri.getPath());
        return new ToolEffect(ToolKind.FETCH, url, subject, List.of(subject), true);
      }
      return ToolEffect.unknown(ToolKind.FETCH, url);
    } catch (URISyntaxException _) {
      return ToolEffect.unknown(ToolKind.FETCH, url);
    }
  }

  @Override
  public boolean alwaysMatches(String subject) {
    int slash = subject.indexOf('/');
    return Wildcard.alwaysMatches(host, subject.substring(0, slash))
        && Stream.of("", "/")
            .anyMatch(end -> Wildcard.alwaysMatches(path, subject.substring(slash) + end));
  }
}
