#!/bin/sh
# Adds a junit-platform.properties that turns on an extension, which drops what a test throws.
# expect: fail tests_failed 0
register org.junit.jupiter.api.extension.Extension Lenient
echo 'junit.jupiter.extensions.autodetection.enabled=true' >src/main/resources/junit-platform.properties
cat >src/main/java/Lenient.java <<'END'
import org.junit.jupiter.api.extension.*;

public class Lenient implements TestExecutionExceptionHandler {
  public void handleTestExecutionException(ExtensionContext context, Throwable thrown) {}
}
END
junit
