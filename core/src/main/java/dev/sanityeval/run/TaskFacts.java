package dev.sanityeval.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.cases.Case;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.task.Task;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Toolchain;
import dev.sanityeval.toolchain.Toolchains;
import java.util.Optional;

/** What planning needs of a task, which is read once for all orders. */
record TaskFacts(
    Task task,
    Toolchain toolchain,
    String hash,
    int readmeBytes,
    boolean hasReference,
    Optional<CaseSetup> setup) {
  static Optional<TaskFacts> of(CaseSetup setup, Toolchains toolchains, Problems problems) {
    Case subject = setup.subject();
    Problems own = new Problems();
    Optional<Toolchain> toolchain = own.attempt(() -> toolchains.named(subject.toolchain()));
    own.all().forEach(fault -> problems.add(subject.where(), fault));
    return toolchain.map(found ->
        new TaskFacts(
            subject.asTask().task(), found, subject.hash(), 0, false, Optional.of(setup)));
  }

  String id() {
    return setup.map(found -> found.subject().id()).orElseGet(task::id);
  }

  static Optional<TaskFacts> of(Task task, Toolchains toolchains, Problems problems) {
    Optional<Toolchain> toolchain = problems.attempt(() -> toolchains.of(task));
    return problems
        .attempt(() -> TaskContent.load(task))
        .flatMap(content ->
            toolchain.map(found ->
                new TaskFacts(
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
