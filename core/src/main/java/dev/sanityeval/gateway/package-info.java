/** A sandbox's only door: the key swap, retries, the ledger and its caps, and the proxy. */
@NullMarked
package dev.sanityeval.gateway;

import org.jspecify.annotations.NullMarked;
