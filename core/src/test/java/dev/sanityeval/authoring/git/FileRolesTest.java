package dev.sanityeval.authoring.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.task.PathPatterns;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileRolesTest {
  private static FileRoles roles(List<String> testFiles) {
    return new FileRoles(testFiles, "make test", _ -> false, Set.of());
  }

  @Test
  void whatAJavaProjectShipsIsNoTest() {
    assertThat(roles(List.of()).isSource("core/src/main/java/shop/test/Stub.java")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GNUmakefile",
        "makefile",
        "shop/conftest.py",
        "shop/setup.cfg",
        "build.rs",
        "tsconfig.json",
        "src/main/resources/junit-platform.properties",
        "src/main/resources/META-INF/services/org.junit.jupiter.api.extension.Extension"
      })
  void aRunnersHookIsNotEditableWhicheverFilesAreTests(String path) {
    PathPatterns editable = new PathPatterns(roles(List.of("checks/")).editable());
    assertThat(editable.matches(path)).isFalse();
    assertThat(editable.matches("shop/cart.py")).isTrue();
  }

  @Test
  void whatNodeRunsIsATest() {
    assertThat(roles(List.of()).isTest("lib/test-cart.js")).isTrue();
  }
}
