/** summary.json, submission.json and report.md, each a pure function of a run's journal. */
@NullMarked
package dev.sanityeval.results.report;

import org.jspecify.annotations.NullMarked;
