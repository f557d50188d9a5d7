package dev.sanityeval.domain.task;

import static java.util.stream.Collectors.toMap;

import dev.sanityeval.support.config.ShippedToml;
import dev.sanityeval.support.config.TomlSection;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A server that runs in the agent's sandbox, and afresh in the grader's. Its three commands are for
 * a shell, which has a folder for the server's data in {@code $SERVICE_DATA}.
 *
 * @param packages from conda-forge
 * @param init fills the empty folder; may be empty
 * @param command runs the server, and does not return
 * @param ready succeeds once the server answers
 * @param variables tell the tests where it is
 */
public record Service(
    String name,
    List<String> packages,
    String init,
    String command,
    String ready,
    Map<String, String> variables) {

  private static final Service BLANK = new Service("", List.of(), "", "", "", Map.of());

  /** Those that need only their name. */
  public static Map<String, Service> presets() {
    return ShippedToml.read(
        "services.toml",
        root ->
            root.tables("services").stream()
                .map(table -> read(table, BLANK))
                .collect(toMap(Service::name, service -> service)));
  }

  /** Reads the {@code [[services]]} tables. */
  public static List<Service> readAll(TomlSection root) {
    List<Service> services = new ArrayList<>();
    for (TomlSection table : root.tables("services")) {
      String name = table.requiredText("name").strip().toLowerCase(Locale.ROOT);
      Service service = read(table, presets().getOrDefault(name, BLANK));
      if (!Task.isName(name) || services.stream().anyMatch(other -> other.name.equals(name))) {
        table.problem("name", "must be a word that no other service has.");
      } else if (service.command.isBlank() || service.ready.isBlank()) {
        table.problem(
            "name",
            "is not one of %s, so it needs `command` and `ready`. Add them."
                .formatted(String.join(", ", new TreeSet<>(presets().keySet()))));
      }
      services.add(service);
    }
    return services;
  }

  private static Service read(TomlSection table, Service preset) {
    Map<String, String> variables = new TreeMap<>(preset.variables);
    variables.putAll(table.variables("env"));
    List<String> packages = PackageSpecs.read(table, "packages");
    return new Service(
        table.requiredText("name").strip().toLowerCase(Locale.ROOT),
        table.keys().contains("packages") ? packages : preset.packages,
        table.text("init").orElse(preset.init),
        table.text("command").orElse(preset.command),
        table.text("ready").orElse(preset.ready),
        variables);
  }
}
