package dev.sanityeval.authoring.git;

import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A temporary repository that borrows the objects of the user's, for commands that write. It has no
 * settings, so no filter or hook of the user's runs.
 */
final class ScratchRepository implements AutoCloseable {
  private final TempFolders.Folder folder;
  final Git git;

  ScratchRepository(GitRepository source, TempFolders scratch) throws IOException {
    folder = scratch.folder("git");
    Map<String, String> variables = new HashMap<>();
    Stream.of("HOME", "XDG_CONFIG_HOME")
        .forEach(name -> variables.put(name, folder.path() + "/.git"));
    variables.put("GIT_CONFIG_NOSYSTEM", "1");
    for (String role : List.of("AUTHOR", "COMMITTER")) {
      variables.put("GIT_" + role + "_NAME", "sanity");
      variables.put("GIT_" + role + "_EMAIL", "sanity@localhost");
      variables.put("GIT_" + role + "_DATE", "2000-01-01T12:00:00Z");
    }
    git = source.git.in(folder.path(), variables);
    if (source.git.line("rev-parse --show-object-format").equals("sha256")) {
      git.read("init --quiet --template= --object-format=sha256");
    } else {
      git.read("init --quiet --template=");
    }
    Path objects = source.git.folder().resolve(source.git.line("rev-parse --git-path objects"));
    FileData.of(objects.toRealPath() + "\n").writeTo(path(".git/objects/info/alternates"));
  }

  Path path(String relative) {
    return folder.path().resolve(relative);
  }

  @Override
  public void close() throws IOException {
    folder.close();
  }
}
