/** A sandbox's only way out: key swap, retries, rate limits, usage, caps and the proxy. */
@NullMarked
package dev.sanityeval.gateway.server;

import org.jspecify.annotations.NullMarked;
