/** What an agent may do: rules, roles, hooks and approvals. */
@NullMarked
package dev.sanityeval.gateway.policy;

import org.jspecify.annotations.NullMarked;
