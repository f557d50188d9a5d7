package dev.sanityeval.support.config;

import java.util.List;
import java.util.Optional;

/**
 * An agent's {@code login} table: what it needs to use a subscription in place of a key.
 *
 * @param shares the login's files, relative to HOME
 * @param variables the variables that may hold a login in place of a file
 * @param command what the user runs to log in
 */
public record LoginSettings(
    LaunchOverrides overlay,
    List<String> shares,
    List<String> variables,
    List<HostPattern> hosts,
    String command) {
  static Optional<LoginSettings> read(TomlSection table) {
    return Optional.of(
            new LoginSettings(
                LaunchOverrides.read(table),
                table.texts("shares").stream()
                    .map(path -> LaunchOverrides.underHome(path, table, "shares"))
                    .toList(),
                table.texts("variables"),
                HostPattern.read(table, "hosts"),
                table.text("command").orElse("")))
        .filter(_ -> table.exists());
  }
}
