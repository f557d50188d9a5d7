package dev.sanityeval.gateway.policy;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The three lists of a policy's top level, of a role, or of a case.
 *
 * @param owner such as {@code the policy} or {@code role tester}; shown in messages, and part of
 *     the stored policy hash
 * @param allow null if there is no such list, and then everything that is not denied is allowed
 */
public record PolicyRules(
    String owner, @Nullable List<PolicyRule> allow, List<PolicyRule> deny, List<PolicyRule> ask) {
  Stream<PolicyRule> all() {
    List<PolicyRule> allowed = allow == null ? List.of() : allow;
    return Stream.of(allowed, deny, ask).flatMap(List::stream);
  }

  boolean isEmpty() {
    return allow == null && deny.isEmpty() && ask.isEmpty();
  }
}
