package dev.sanityeval.domain.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sanityeval.support.errors.Problems;
import org.jspecify.annotations.Nullable;

/**
 * The options that choose an agent's model and its timeout. One that was not given is null. They
 * are stored as given, so that a resumed run resolves them against the configuration again.
 *
 * @param mock the absolute path of a script that replaces the model
 */
public record AgentOptions(
    @Nullable String mock,
    @JsonProperty("model_flag") @Nullable String model,
    @JsonProperty("reasoning_flag") @Nullable String reasoning,
    @JsonProperty("timeout_flag") @Nullable Integer timeoutSeconds,
    @JsonProperty("provider_flag") @Nullable String provider) {

  public static AgentOptions read(BatchEntry entry) {
    String mock = entry.defaultText("mock");
    return new AgentOptions(
        mock == null ? null : entry.environment().path(mock).toString(),
        entry.runText("model"),
        entry.runText("reasoning"),
        entry.number("timeout"),
        entry.runText("provider"));
  }

  /** These options, with the other's value for each that was not given. */
  public AgentOptions over(AgentOptions other) {
    return new AgentOptions(
        mock != null ? mock : other.mock,
        model != null ? model : other.model,
        reasoning != null ? reasoning : other.reasoning,
        timeoutSeconds != null ? timeoutSeconds : other.timeoutSeconds,
        provider != null ? provider : other.provider);
  }

  public AgentOptions withModel(
      @Nullable String model, @Nullable String reasoning, @Nullable String provider) {
    return new AgentOptions(mock, model, reasoning, timeoutSeconds, provider);
  }

  public AgentOptions withMock(@Nullable String mock) {
    return new AgentOptions(mock, model, reasoning, timeoutSeconds, provider);
  }

  public void check(Problems problems) {
    if (timeoutSeconds != null && timeoutSeconds < 1) {
      problems.add("--timeout", "must be 1 second or more.");
    }
  }

  /** The model, the provider and the script are compared by what they resolve to. */
  void compare(AgentOptions now, RunChanges changes) {
    changes.compare("--timeout", timeoutSeconds, now.timeoutSeconds);
  }
}
