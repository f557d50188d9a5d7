package dev.sanityeval.grading.workspace;

/** Why something new or changed in a workspace is no part of the solution. */
enum Omission {
  NOT_EDITABLE("since the task does not let it be changed"),
  NOT_ADDABLE("since the task does not let it be added"),
  HOOK("since it could change how tests run"),
  TEST_OR_BUILD_FILE("as a test or build file"),
  BUILD_PRODUCT("as a build product"),
  NOT_A_FILE("as no readable regular file"),
  TOO_LARGE("as over the limit"),
  HARMFUL("since the public tests do better without it"),
  NOT_NEEDED("since the public tests do not need it");

  /** Follows "left behind". */
  final String wording;

  Omission(String wording) {
    this.wording = wording;
  }
}
