package dev.sanityeval.grade;

/** Which of a task's tests run. */
public enum Scope {
  PUBLIC,
  ALL
}
