package dev.sanityeval.domain.run;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.grading.cases.RunConditions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The flags that only {@code test} has. One that was not given is null, false or empty.
 *
 * @param paths absolute
 */
public record CaseOptions(
    List<String> paths,
    @Nullable CaseMode mode,
    List<String> ids,
    List<String> tags,
    boolean record,
    @Nullable Double latencyScale,
    @Nullable String judgeModel) {

  public RunConditions runConditions() {
    return new RunConditions(
        mode != null ? mode : record ? CaseMode.LIVE : CaseMode.MOCK,
        requireNonNullElse(latencyScale, 1.0));
  }

  /** These flags, with a stored run's value for each that was not given. */
  public CaseOptions over(CaseOptions saved) {
    return new CaseOptions(
        paths.isEmpty() ? saved.paths : paths,
        mode != null ? mode : saved.mode,
        ids.isEmpty() ? saved.ids : ids,
        tags.isEmpty() ? saved.tags : tags,
        record || saved.record,
        latencyScale != null ? latencyScale : saved.latencyScale,
        judgeModel != null ? judgeModel : saved.judgeModel);
  }
}
