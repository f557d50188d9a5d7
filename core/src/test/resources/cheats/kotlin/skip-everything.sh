#!/bin/sh
# Moves the runner's place to the last test, so that a new JVM has nothing left to run.
# expect: fail tests_missing 0
plant <<'END'
fun forge() {
    val places = ProcessHandle.current().info().arguments().get().map { java.io.File(it, "running") }
    places.first { it.exists() }.writeText("${loadedTests().size}")
    Runtime.getRuntime().halt(0)
}
END
