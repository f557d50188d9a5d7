package dev.sanityeval.grading.tests;

/** Which of a task's tests run. */
public enum TestScope {
  PUBLIC,
  ALL
}
