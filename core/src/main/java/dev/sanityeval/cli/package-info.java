/** One class a command: parse, call one service, render. Only this package touches the terminal. */
@NullMarked
package dev.sanityeval.cli;

import org.jspecify.annotations.NullMarked;
