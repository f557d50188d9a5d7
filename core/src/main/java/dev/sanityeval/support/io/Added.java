package dev.sanityeval.support.io;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Marks a field of a stored record that earlier releases did not write. Where it is missing it
 * reads as null or false, so that must be the truth about such a file.
 */
@Retention(RetentionPolicy.RUNTIME)
public @interface Added {}
