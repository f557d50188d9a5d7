/** report.html: one file that works offline. */
@NullMarked
package dev.sanityeval.results.html;

import org.jspecify.annotations.NullMarked;
