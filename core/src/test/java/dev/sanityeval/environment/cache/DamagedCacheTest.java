package dev.sanityeval.environment.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Whole commands on a cache of their own, in which a file has been cut off. */
class DamagedCacheTest extends ProjectTest {
  /** A stand-in for micromamba, which needs the user's settings and installs one program. */
  private static final String MICROMAMBA =
      """
      #!/bin/sh
      cat ~/.condarc >&2 && echo "$*" >> ~/.conda/environments.txt || exit
      until [ "$1" = --prefix ]; do shift; done
      mkdir -p "$2/bin"; printf '#!/bin/sh\\necho tool 1.0' > "$2/bin/tool"; chmod +x "$2/bin/tool"
      """;

  private void useOwnCache() throws IOException {
    project.program("bin/micromamba", MICROMAMBA);
    Files.createFile(project.home.resolve(".condarc"));
    project.env.put("PATH", project.dir + "/bin:" + project.env.get("PATH"));
    project.env.put("SANITY_CACHE_DIR", project.dir + "/cache");
  }

  private void cutOff(String name) throws IOException {
    Path file =
        FileOps.filesBelow(project.dir.resolve("cache")).values().stream()
            .filter(path -> path.endsWith(name))
            .findFirst()
            .orElseThrow();
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(whole, whole.length / 2));
  }

  @Test
  void everyKindOfEntryIsMadeAgain() throws IOException {
    useOwnCache();
    project.write(
        "tasks/shell/toolchain.toml",
        "packages = [\"tool=1.0=0\"]\nreport = \"tap\"\nversion_command = [\"tool\"]\n");
    project.append(
        "tasks/shell/add/task.toml",
        "[setup]\ncommand = \"sh\"\nargs = [\"-c\", \"echo fetched > dependency\"]\noutputs = [\"dependency\"]\n");
    project.eval("reference", "--no-sandbox").exits(0);

    for (String name : new String[] {"tool", "version", "dependency", "baseline.json"}) {
      cutOff(name);
    }
    FileOps.delete(project.dir.resolve("out"));

    assertThat(project.eval("reference", "--no-sandbox").exits(0).err())
        .contains("bin/tool is cut", "version is cut", "dependency is cut", "baseline.json is cut");
    assertThat(text(project.summary(), "/tasks/0/status")).isEqualTo("pass");
  }

  @Test
  void theLauncherInstallsADamagedBuildToolAgain() throws Exception {
    useOwnCache();
    String script = ". " + source("scripts/jdk.sh") + "; \"$(find_program tool tool=1.0)\"";
    project.shell(script).exits(0);
    assertThat(project.shell(script).exits(0).err()).isEmpty();

    cutOff("tool");

    Outcome again = project.shell(script).exits(0);
    assertThat(again.err()).contains("Installing tool");
    assertThat(again.out()).isEqualTo("tool 1.0\n");
    assertThat(project.home.resolve(".conda")).doesNotExist();
  }

  @Test
  void theLauncherMakesADamagedJarOrClassArchiveAgain() throws Exception {
    // Stand-ins for the JDK and for Maven, whose jar ends as a zip file does.
    project.write("jdk/release", "JAVA_VERSION=\"25\"\n");
    project.program("jdk/bin/javac", "");
    project.program("jdk/bin/java", "#!/bin/sh\n: > a.classes; echo classes > classes.jsa\n");
    project.program(
        "bin/mvn",
        """
        #!/bin/sh
        for word; do case $word in -Dbuild.folder=*) jar=${word#*=}/sanity.jar ;; esac; done
        { printf 'entries PK\\5\\6'; head -c 18 /dev/zero; } > "$jar"
        """);
    useOwnCache();
    project.env.put("JAVA_HOME", project.dir + "/jdk");
    project
        .shell(
            "mkdir -p cache/core/src/main cache/cluster/src/main cache/distribution cache/tasks; cd cache;"
                + " touch pom.xml core/pom.xml cluster/pom.xml distribution/pom.xml;"
                + " cp -R %s %s .; ./sanity".formatted(source("sanity"), source("scripts")))
        .exits(0);
    assertThat(project.shell("cache/sanity").exits(0).err()).isEmpty();

    cutOff("launcher/classes.jsa");
    assertThat(project.shell("cache/sanity").exits(0).err()).startsWith("Preparing sanity");
    cutOff("sanity.jar");
    assertThat(project.shell("cache/sanity").exits(0).err()).startsWith("Building sanity");
    assertThat(project.shell("cache/sanity").exits(0).err()).isEmpty();

    assertThat(project.shell("mv cache a:b; a:b/sanity").exits(3).err())
        .contains("because of the :");
  }

  private static String source(String path) {
    return ShellQuoting.quote(Path.of(path).toAbsolutePath().toString());
  }
}
