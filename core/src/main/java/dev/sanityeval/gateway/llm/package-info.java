/** The providers' APIs, their prices, and the scripts that stand in for a model. */
@NullMarked
package dev.sanityeval.gateway.llm;

import org.jspecify.annotations.NullMarked;
