package dev.sanityeval.eval.store;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.Json;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/** The folder of a plan and of each of its runs, held by this process. A lone run has no parent. */
public record PlanFolder(Path path, List<RunFolder> runs) implements AutoCloseable {
  /**
   * @param configs in the plan's order, by the name of each run's folder
   */
  public static PlanFolder create(Path path, Map<String, RunConfig> configs) throws IOException {
    PlanFolder folder = new PlanFolder(path, new ArrayList<>());
    try {
      List<PlanFile.Member> members = new ArrayList<>();
      for (Map.Entry<String, RunConfig> run : configs.entrySet()) {
        RunConfig config = run.getValue();
        folder.runs.add(RunFolder.create(path.resolve(run.getKey()), config));
        members.add(
            new PlanFile.Member(
                run.getKey(), config.agent(), config.model(), config.reasoning(), config.repeat()));
      }
      if (members.size() > 1) {
        DurableFiles.write(
            path.resolve(PlanFile.FILE), Json.pretty(new PlanFile(Json.FORMAT_VERSION, members)));
        DurableFiles.sync(path);
      }
      return folder;
    } catch (IOException | RuntimeException e) {
      folder.close();
      throw e;
    }
  }

  public static PlanFolder reopen(Path path) throws IOException {
    PlanFolder folder = new PlanFolder(path, new ArrayList<>());
    try {
      for (Path run : RunStore.runFolders(path)) {
        folder.runs.add(RunFolder.reopen(run));
      }
      return folder;
    } catch (IOException | RuntimeException e) {
      folder.close();
      throw e;
    }
  }

  public List<RunRecord> records() throws IOException {
    List<RunRecord> records = new ArrayList<>();
    for (RunFolder run : runs) {
      records.add(run.record());
    }
    return records;
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(runs.toArray(Closeable[]::new));
  }
}
