package dev.sanityeval.testing;

import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;

/** This checkout as a git repository, and its packages. They are built once for all tests. */
public record Release(Path repository, Path packages) {

  /** Once for each build, though its tests run in several JVMs. */
  public static Release get() throws IOException, InterruptedException {
    Path folder = Path.of("target/test-release").toAbsolutePath();
    Path mark = folder.resolve("build");
    String build = System.getProperty("sanity.test.build", Instant.now().toString());
    try (FileChannel lock =
        FileChannel.open(
            folder.resolveSibling("test-release.lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      lock.lock();
      if (!Files.exists(mark) || !Files.readString(mark).equals(build)) {
        FileOps.delete(folder);
        build(new Project(Files.createDirectories(folder)));
        Files.writeString(mark, build);
      }
    }
    return new Release(folder.resolve("project"), folder.resolve("packages"));
  }

  private static void build(Project project) throws IOException, InterruptedException {
    addBuildTools(project);
    project.env.put("FROM", Path.of("").toAbsolutePath().toString());
    project
        .shell(
            """
            for name in .gitignore README.md CHANGELOG.md CONTRIBUTING.md SECURITY.md cluster core distribution docs examples pom.xml sanity schemas scripts tasks; do
              cp -R "$FROM/$name" .
            done
            git init --quiet && git add .
            git -c user.name=Test -c user.email=test@example.com commit --quiet --message Release
            scripts/package ../packages
            """)
        .exits(0);
  }

  public static void addBuildTools(Project project) {
    project.env.merge("PATH", ":" + System.getProperty("maven.home", "") + "/bin", String::concat);
    project.env.put("JAVA_HOME", System.getProperty("java.home"));
  }

  public Path file(String ending) throws IOException {
    return FileOps.children(packages).stream()
        .filter(file -> FileOps.name(file).endsWith(ending))
        .findFirst()
        .orElseThrow();
  }

  /** Unpacks the archive into an empty folder, and gives its launcher. */
  public Path unpack(Project project, Path folder) throws IOException, InterruptedException {
    String into = Files.createDirectories(folder).toString();
    project
        .start(List.of("tar", "-xzf", file(".tar.gz").toString(), "-C", into), "")
        .await()
        .exits(0);
    return FileOps.children(folder).getFirst().resolve("sanity");
  }
}
