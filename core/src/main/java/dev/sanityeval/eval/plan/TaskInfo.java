package dev.sanityeval.eval.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.grading.cases.Case;
import dev.sanityeval.support.errors.Problems;
import java.util.Optional;

/** What planning needs of a task, which is read once for all orders. */
record TaskInfo(
    Task task,
    Toolchain toolchain,
    String hash,
    int readmeBytes,
    boolean hasReference,
    Optional<CaseSetup> setup) {
  static Optional<TaskInfo> of(CaseSetup setup, Toolchains toolchains, Problems problems) {
    Case subject = setup.subject();
    Problems own = new Problems();
    Optional<Toolchain> toolchain = own.attempt(() -> toolchains.named(subject.toolchain()));
    own.all().forEach(fault -> problems.add(subject.where(), fault));
    return toolchain.map(found ->
        new TaskInfo(subject.asTask().task(), found, subject.hash(), 0, false, Optional.of(setup)));
  }

  String id() {
    return setup.map(found -> found.subject().id()).orElseGet(task::id);
  }

  static Optional<TaskInfo> of(Task task, Toolchains toolchains, Problems problems) {
    Optional<Toolchain> toolchain = problems.attempt(() -> toolchains.of(task));
    return problems
        .attempt(() -> TaskContent.load(task))
        .flatMap(content ->
            toolchain.map(found ->
                new TaskInfo(
                    task,
                    found,
                    content.hash(),
                    content.readme().getBytes(UTF_8).length,
                    content.hasReference(),
                    Optional.empty())));
  }

  RunConfig.PlannedTask planned() {
    return new RunConfig.PlannedTask(
        id(),
        task.language(),
        task.tier(),
        task.difficulty(),
        task.weight(),
        hash,
        task.folderName(),
        setup.flatMap(CaseSetup::skipped).orElse(null));
  }
}
