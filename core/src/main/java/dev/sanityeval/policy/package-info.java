/** What an agent may do: rules, roles, hooks and approvals, and the one place that asks them. */
@NullMarked
package dev.sanityeval.policy;

import org.jspecify.annotations.NullMarked;
