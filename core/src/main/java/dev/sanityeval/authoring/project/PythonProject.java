package dev.sanityeval.authoring.project;

import dev.sanityeval.support.process.ShellQuoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Which of a Python project's dependencies its tests and linters need, and what there is to
 * install.
 */
final class PythonProject {
  private static final Pattern FOR_DEVELOPMENT =
      Pattern.compile(
          "(?i)tests?|testing|dev|devel|development|lint|linting|style|format|typing|types");
  private static final List<String> USUAL_EXTRAS = List.of("test", "tests", "testing", "dev");

  private final ProjectFiles project;
  private final JsonNode settings;

  PythonProject(ProjectFiles project) {
    this.project = project;
    settings = project.toml("pyproject.toml");
  }

  ProjectFacts facts() {
    List<String> members =
        project.members(
            "pyproject.toml", ProjectFiles.texts(settings.at("/tool/uv/workspace/members")));
    List<String> folders = Stream.concat(Stream.of("."), members.stream()).toList();
    List<JsonNode> all =
        Stream.concat(
                Stream.of(settings),
                members.stream().map(folder -> project.toml(folder + "/pyproject.toml")))
            .toList();
    List<String> extras = forDevelopment("/project/optional-dependencies", "/tool/poetry/extras");
    List<String> groups = forDevelopment("/dependency-groups");
    Stream<String> names =
        all.stream()
            .flatMap(one -> Stream.of(one.at("/project/name"), one.at("/tool/poetry/name")))
            .flatMap(name -> name.stringValueOpt().stream());
    Stream<String> requirements =
        all.stream().flatMap(one -> ProjectFiles.texts(one.at("/build-system/requires")).stream());
    Map<String, String> values = new HashMap<>();
    values.put("projects", ShellQuoting.join(folders));
    values.put("names", ProjectFacts.arguments(names.distinct()));
    values.put("build_requirements", ProjectFacts.arguments(requirements.distinct()));
    values.put("packages", "--all-packages");
    values.put("uv_selection", flags("--extra", extras) + flags("--group", groups));
    values.put(
        "poetry_selection",
        flags("--extras", extras) + flags("--with", forDevelopment("/tool/poetry/group")));
    values.put("pip_selection", pipSelection(extras, groups));
    values.put("options", pytestOptions());
    // A solution may edit an extension, which the warm build has only as it was.
    String rebuild =
        "PYTHONPATH=$VIRTUAL_ENV/build-tools python setup.py --quiet build_ext --inplace; ";
    var compiling =
        new ProjectFacts.TestCommand(
            rebuild + "python -m pytest" + pytestOptions(), "pytest-script", true);
    return new ProjectFacts(
        values,
        project.text("setup.py").contains("ext_modules") ? List.of(compiling) : List.of(),
        List.of());
  }

  private List<String> forDevelopment(String... tables) {
    return Stream.of(tables)
        .flatMap(table -> settings.at(table).propertyNames().stream())
        .filter(FOR_DEVELOPMENT.asMatchPredicate())
        .distinct()
        .toList();
  }

  private static String flags(String flag, List<String> values) {
    return ProjectFacts.arguments(values.stream().map(value -> flag + "=" + value));
  }

  private String pipSelection(List<String> extras, List<String> groups) {
    List<String> forTests =
        project
            .matching(
                "/{,requirements/}*{test,tests,testing}{,-requirements,_requirements}.txt",
                "/{test,tests}/requirements*.txt")
            .stream()
            .filter(path -> path.contains("requirements"))
            .toList();
    List<String> forWork =
        project.matching("/requirements{-,_,/}dev.txt", "/dev{-,_}requirements.txt");
    List<String> files = new ArrayList<>(project.matching("/requirements{,/base}.txt"));
    // Files that were pinned apart may conflict, so only one kind is taken.
    files.addAll(forTests.isEmpty() ? forWork : forTests);
    // setup.py is a program, so its extras are guessed. One that it lacks is only a warning.
    List<String> wanted = settings.has("project") ? extras : USUAL_EXTRAS;
    boolean installable =
        settings.has("project")
            || project.has("setup.py")
            || project.text("setup.cfg").contains("[metadata]");
    String itself = wanted.isEmpty() ? "." : ".[" + String.join(",", wanted) + "]";
    boolean onlyTox =
        forTests.isEmpty() && forWork.isEmpty() && groups.isEmpty() && extras.isEmpty();
    return ProjectFacts.arguments(onlyTox ? toxDependencies() : Stream.empty())
        + flags("--requirement", files)
        + flags("--group", groups)
        + flags("--editable", installable ? List.of(itself) : List.of());
  }

  /** Undoes settings that would stop at the first failure, or fail a solution for its coverage. */
  private String pytestOptions() {
    String configured =
        settings.at("/tool/pytest")
            + section("pytest.ini", "pytest")
            + section("tox.ini", "pytest")
            + section("setup.cfg", "tool:pytest");
    boolean stops =
        Pattern.compile("[\\s\"=]-x\\b|--exitfirst|--maxfail").matcher(configured).find();
    return (stops ? " --maxfail=0" : "") + (configured.contains("--cov") ? " --no-cov" : "");
  }

  private String section(String file, String name) {
    Matcher section =
        Pattern.compile("(?ms)^\\[" + name + "]$(.*?)(?=^\\[|\\z)").matcher(project.text(file));
    return section.find() ? section.group(1) : "";
  }

  /** What tox installs for every environment. */
  private Stream<String> toxDependencies() {
    return Pattern.compile("(?m)^deps *=((?:.*\\n[ \\t])*+.*)")
        .matcher(section("tox.ini", "testenv"))
        .results()
        .flatMap(list -> list.group(1).lines())
        .map(String::strip)
        .filter(line -> line.matches("[A-Za-z][\\w.\\[\\]<>=!~, -]*"));
  }
}
