package dev.sanityeval.domain.run;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.trial.CaseMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The options that only {@code test} has. One that was not given is null, false or empty.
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

  public CaseMode effectiveMode() {
    return requireNonNullElse(mode, record ? CaseMode.LIVE : CaseMode.MOCK);
  }

  /** These options, with the other's value for each that was not given. */
  public CaseOptions over(CaseOptions other) {
    return new CaseOptions(
        paths.isEmpty() ? other.paths : paths,
        mode != null ? mode : other.mode,
        ids.isEmpty() ? other.ids : ids,
        tags.isEmpty() ? other.tags : tags,
        record || other.record,
        latencyScale != null ? latencyScale : other.latencyScale,
        judgeModel != null ? judgeModel : other.judgeModel);
  }
}
