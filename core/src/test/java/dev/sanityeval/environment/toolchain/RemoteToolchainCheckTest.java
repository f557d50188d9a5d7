package dev.sanityeval.environment.toolchain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RemoteToolchainCheckTest {
  @TempDir Path temp;

  private List<String> faultsOf(String text) throws IOException {
    Path tasks = temp.resolve("tasks");
    Files.writeString(Files.createDirectories(tasks.resolve("x")).resolve("toolchain.toml"), text);
    ProcessEnvironment environment = new ProcessEnvironment(Map.of("HOME", temp.toString()), temp);
    Problems problems = new Problems();
    RemoteToolchainCheck.check(
        tasks, new Toolchains(new Installation(), environment, null), problems);
    return problems.all();
  }

  @Test
  void itMayHaveWhatThisMachinesOwnToolchainsPass() throws IOException {
    assertThat(faultsOf("report = 'tap'")).isEmpty();
    assertThat(
            faultsOf(
                "warm.folder = 'warm'\nsetup.pass_env = ['GOPROXY']\nsetup.pass_files = ['.npmrc']"))
        .isEmpty();
  }

  @Test
  void itMayNameNoOtherFileOrVariable() throws IOException {
    assertThat(faultsOf("setup.pass_files = ['notes']"))
        .singleElement()
        .asString()
        .contains("x/toolchain.toml", "\"notes\"");
    assertThat(faultsOf("setup.pass_env = ['DB_URL']"))
        .singleElement()
        .asString()
        .contains("DB_URL");
    for (String folder : List.of("a/../..", temp.toString())) {
      assertThat(faultsOf("warm.folder = '" + folder + "'"))
          .singleElement()
          .asString()
          .contains("leads out");
    }
  }
}
