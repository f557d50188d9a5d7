package dev.sanityeval.results.attest;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.eval.store.Journal;
import dev.sanityeval.eval.store.PlanFile;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Warns those who read a run without verifying it that its journal is not whole. */
public final class JournalGaps {
  private JournalGaps() {}

  /** For a run, or each run of a plan. Any other folder has nothing to warn of. */
  public static void warn(Path folder, ProcessEnvironment environment, Notices notices)
      throws IOException {
    for (Path run : PlanFile.runsIn(folder)) {
      Path journal = run.resolve(Journal.FILE);
      if (!Files.isRegularFile(journal, NOFOLLOW_LINKS)) {
        continue;
      }
      Optional<String> attested =
          SafeRunReader.object(run.resolve(Attestation.FILE))
              .flatMap(json -> json.at("/integrity/results_hash").stringValueOpt());
      if (endsInMidLine(journal)) {
        notices.warn(environment.show(journal) + ": is cut off. Its last line is left out.");
      } else if (attested.isPresent() && !attested.get().equals(Blake3.of(journal))) {
        notices.warn(
            "%s: is not the one attested, so it was cut off, edited or resumed. See `sanity verify %s`."
                .formatted(environment.show(journal), ShellQuoting.quote(environment.show(run))));
      }
    }
  }

  private static boolean endsInMidLine(Path journal) throws IOException {
    try (SeekableByteChannel channel = Files.newByteChannel(journal, NOFOLLOW_LINKS)) {
      ByteBuffer last = ByteBuffer.allocate(1);
      return channel.position(Math.max(0, channel.size() - 1)).read(last) == 1
          && last.get(0) != '\n';
    }
  }
}
