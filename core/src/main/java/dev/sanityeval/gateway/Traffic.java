package dev.sanityeval.gateway;

import dev.sanityeval.model.Usage;
import dev.sanityeval.trace.Behaviour;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that went through a trial's door.
 *
 * @param account null for an agent whose calls do not go through the gateway
 * @param answered whether any model had a say there
 * @param fault what went wrong with the last call to the run's model
 * @param refusal why the gateway itself last turned a call away
 */
public record Traffic(
    @Nullable Account account,
    @Nullable Behaviour behaviour,
    boolean answered,
    Optional<Fault> fault,
    Optional<Cutoff> cutoff,
    Optional<String> refusal,
    Hosts hosts) {
  public static final Traffic NONE =
      new Traffic(
          null,
          null,
          false,
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          new Hosts(List.of(), List.of(), List.of()));

  public Usage usage() {
    return account == null ? Usage.NONE : account.usage();
  }

  /** For a trial whose tool calls were traced apart from its door. */
  public Traffic with(Behaviour traced) {
    return new Traffic(account, traced, answered, fault, cutoff, refusal, hosts);
  }
}
