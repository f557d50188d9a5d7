package dev.sanityeval.authoring.git;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.sanityeval.authoring.project.ProjectDetector;
import dev.sanityeval.authoring.project.ProjectSetup;
import dev.sanityeval.authoring.project.RuntimeChoice;
import dev.sanityeval.domain.task.Service;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What {@code task from-git --dry-run} shows. Nothing is installed, run or written for it.
 *
 * @param changes how many of the newest changes were looked at
 * @param candidates how many of those would have their tests run
 * @param skipped how many of the others each reason rules out
 * @param missing what a clone would have, and the workspaces would lack
 */
public record MiningPlan(
    String buildTool,
    String language,
    List<RuntimeChoice> runtime,
    String test,
    String report,
    List<String> services,
    int changes,
    int candidates,
    Map<String, Long> skipped,
    List<String> missing,
    @JsonIgnore List<String> tally) {

  private static final int MAX_CHANGES = 300;

  /**
   * @throws InputException if the repository or the options are unusable
   */
  public static MiningPlan of(CommandContext context, GitOptions options, Problems problems)
      throws IOException {
    options.check(problems);
    Settings settings = context.settings(problems);
    problems.throwIfAny();
    try (TempFolders scratch = TempFolders.in(context.environment().tempFolder())) {
      return of(
          new SourceRepository(
              context.withTasksDir(options.output()),
              options,
              context.conda(context.cache(settings)),
              scratch));
    }
  }

  private static MiningPlan of(SourceRepository source) throws IOException {
    ProjectDetector.Way way = source.ways.getFirst();
    ProjectSetup setup = source.detector.setup(way, source.newest.files());
    FileRoles roles = source.options.rolesIn(source.newest.files(), setup);
    List<CommitOutcome> skipped = new ArrayList<>();
    ChangeWalker walker = source.walk();
    int changes = 0;
    for (; changes < MAX_CHANGES; changes++) {
      Optional<Change> next = walker.next();
      if (next.isEmpty()) {
        break;
      }
      try {
        source.requireCandidate(next.get(), setup, roles);
        var _ =
            TaskMiner.promptFor(
                next.get(), new ChangedFiles(next.get(), source, way), source.options);
      } catch (Skip skip) {
        skipped.add(CommitOutcome.skipped(next.get(), skip));
      } catch (InputException e) {
        skipped.add(
            CommitOutcome.skipped(
                next.get(), new Skip(SkipReason.UNUSABLE_FILES, String.join(" ", e.problems()))));
      }
    }
    return new MiningPlan(
        setup.toolName(),
        setup.toolchain().name(),
        setup.runtimes(),
        setup.commandLine(),
        requireNonNullElse(setup.report(), setup.toolchain().report()).label(),
        setup.options().services().stream().map(Service::name).toList(),
        changes,
        changes - skipped.size(),
        skipped.stream()
            .collect(
                groupingBy(
                    one -> Wording.nameOf(requireNonNull(one.kind())), TreeMap::new, counting())),
        source.newest.missing(),
        CommitOutcome.tally(skipped));
  }
}
