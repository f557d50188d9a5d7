/**
 * One class for each command: parse, call one service, render. Only this package uses the terminal.
 */
@NullMarked
package dev.sanityeval.cli;

import org.jspecify.annotations.NullMarked;
