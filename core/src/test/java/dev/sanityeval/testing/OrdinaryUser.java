package dev.sanityeval.testing;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.process.ShellQuoting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs Java code as a user who is not root, from copies that such a user can read. */
public final class OrdinaryUser {
  private OrdinaryUser() {}

  /** Everything in the project becomes that user's to write. */
  public static Outcome run(Project project, String mainClassAndArguments) throws Exception {
    List<String> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(":", -1)) {
      if (!entry.isEmpty()) {
        classPath.add(project.dir + "/lib-" + classPath.size());
        project
            .shell(
                "[ -e %2$s ] || cp -r %1$s %2$s"
                    .formatted(ShellQuoting.quote(entry), classPath.getLast()))
            .exits(0);
      }
    }
    Path micromamba =
        new ProcessEnvironment(project.env, project.dir).findProgram("micromamba").orElseThrow();
    return project.shell(
        """
        mkdir -p bin; cp %s bin/; chmod -R a+rwX %s; PATH=$PWD/bin:$PATH
        [ "$(id -u)" != 0 ] || set -- setpriv --reuid 65534 --regid 65534 --clear-groups
        exec "$@" %s/bin/java -XX:TieredStopAtLevel=1 --enable-native-access=ALL-UNNAMED -Dsanity.test.path="$PWD/bin" -cp %s %s
        """
            .formatted(
                micromamba,
                project.root,
                System.getProperty("java.home"),
                String.join(":", classPath),
                mainClassAndArguments));
  }
}
