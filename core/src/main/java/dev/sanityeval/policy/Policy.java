package dev.sanityeval.policy;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.shell.Unclear;
import dev.sanityeval.shell.Word;
import dev.sanityeval.trace.NeutralCall;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rules and roles.
 *
 * @param caps what every call must satisfy, whatever its role
 */
public record Policy(List<Rules> caps, Map<String, Rules> roles) {
  /** Allows everything. */
  public static final Policy NONE = new Policy(List.of(), Map.of());

  /** With more that every call must satisfy. Nothing in it can loosen this policy. */
  public Policy tightenedBy(Rules more) {
    return new Policy(Stream.concat(caps.stream(), Stream.of(more)).toList(), roles);
  }

  /**
   * @throws InputException unless the role is one of this policy's
   */
  public void requireRole(String role, String where) {
    if (!roles.containsKey(role)) {
      throw new InputException(
          "%s: the policy has no role \"%s\". %s"
              .formatted(where, role, Wording.suggest(role, roles.keySet())));
    }
  }

  boolean isEmpty() {
    return roles.isEmpty() && caps.stream().allMatch(Rules::isEmpty);
  }

  boolean asks() {
    return Stream.concat(caps.stream(), roles.values().stream()).anyMatch(r -> !r.ask().isEmpty());
  }

  /**
   * @param role null for the top level
   */
  public Ruling rule(@Nullable String role, NeutralCall call, Site site) {
    if (role != null && !roles.containsKey(role)) {
      return Ruling.blocked("the policy has no role " + role);
    }
    if (isEmpty()) {
      return new Ruling(Ruling.Outcome.ALLOWED, "there are no rules", List.of());
    }
    try {
      return rule(role, Acts.of(call, site));
    } catch (Unclear e) {
      return Ruling.blocked("the policy refuses what it cannot understand, and " + e.getMessage());
    }
  }

  /** The roles that a role may start, perhaps only with a person's approval. */
  public List<String> startableBy(@Nullable String role) {
    return roles.keySet().stream()
        .filter(other ->
            rule(role, List.of(Act.named(Tool.AGENT, other, true))).outcome()
                != Ruling.Outcome.BLOCKED)
        .sorted()
        .toList();
  }

  private Ruling rule(@Nullable String role, List<Act> acts) {
    Optional<Rules> own = Optional.ofNullable(role).map(roles::get);
    List<Rules> layers = Stream.concat(caps.stream(), own.stream()).toList();
    Map<Rule, String> allowing = new LinkedHashMap<>();
    Map<Rule, String> asking = new LinkedHashMap<>();
    for (Act act : acts) {
      for (Rules layer : layers) {
        for (Rule rule : layer.deny()) {
          if (rule.catches(act)) {
            return Ruling.blocked(matching(act, "deny", rule, layer), rule);
          }
        }
      }
    }
    for (Act act : acts) {
      for (Rules layer : layers) {
        layer.ask().stream()
            .filter(rule -> rule.catches(act))
            .forEach(rule -> asking.putIfAbsent(rule, matching(act, "ask", rule, layer)));
        boolean starts = act.tool() == Tool.AGENT && own.filter(layer::equals).isPresent();
        List<Rule> allow = layer.allow();
        if (!act.needsAllow() || (allow == null && !starts)) {
          continue;
        }
        boolean byName = starts && roles.containsKey(act.shown());
        Optional<Rule> found =
            requireNonNullElse(allow, List.<Rule>of()).stream()
                .filter(rule -> rule.allows(act) && (!byName || rule.isNarrow(Tool.AGENT)))
                .findFirst();
        if (found.isEmpty()) {
          boolean asked = layer.ask().stream().anyMatch(rule -> rule.catches(act));
          return Ruling.blocked(
              "no allow rule of %s %s %s%s"
                  .formatted(
                      layer.owner(),
                      byName ? "names" : "matches",
                      act.describe(),
                      asked ? " (an ask rule does, but a call must match allow as well)" : ""));
        }
        allowing.putIfAbsent(found.get(), matching(act, "allow", found.get(), layer));
      }
    }
    Map<Rule, String> deciding = asking.isEmpty() ? allowing : asking;
    return new Ruling(
        asking.isEmpty() ? Ruling.Outcome.ALLOWED : Ruling.Outcome.ASK,
        deciding.isEmpty() ? "no rule stops it" : String.join("; ", deciding.values()),
        List.copyOf(deciding.keySet()));
  }

  private static String matching(Act act, String list, Rule rule, Rules layer) {
    String subject = act.surely();
    boolean sure = rule.allows(act) || (subject != null && subject.chars().noneMatch(Word::isMark));
    return "%s %s the %s rule \"%s\" of %s"
        .formatted(
            act.describe(),
            sure ? "matches" : "has a part that only running it would tell, so it may match",
            list,
            rule.text(),
            layer.owner());
  }
}
