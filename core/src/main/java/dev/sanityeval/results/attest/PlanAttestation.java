package dev.sanityeval.results.attest;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.eval.store.PlanFile;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.results.attest.Verification.Kind;
import dev.sanityeval.results.compare.Comparison;
import dev.sanityeval.results.html.HtmlReport;
import dev.sanityeval.results.report.MarkdownReport;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plan's attestation.json.
 *
 * @param files the hash of each of the plan's own files and of each run's attestation, by path
 */
record PlanAttestation(int formatVersion, Map<String, String> files) {
  private static final List<String> OWN_FILES =
      List.of(
          PlanFile.FILE,
          Comparison.FILE,
          MarkdownReport.FILE,
          HtmlReport.FILE,
          SignatureFiles.PUBLIC_KEY);

  /** Every file in a plan's folder that is outside its runs. */
  static final List<String> FILES =
      Stream.concat(OWN_FILES.stream(), Stream.of(Attestation.FILE, SignatureFiles.SIGNATURE))
          .toList();

  /** Hashes the files that are in the folder. */
  static PlanAttestation of(Path parent, Collection<String> runs) throws IOException {
    Map<String, String> files = new TreeMap<>();
    List<String> names = new ArrayList<>(OWN_FILES);
    runs.forEach(run -> names.add(run + "/" + Attestation.FILE));
    for (String name : names) {
      Path file = parent.resolve(name);
      if (Files.exists(file, NOFOLLOW_LINKS)) {
        files.put(name, Attestation.hash(file));
      }
    }
    return new PlanAttestation(Json.FORMAT_VERSION, files);
  }

  /**
   * @param runs the folders that plan.json lists
   * @return who signed the plan; empty unless the signature is valid
   */
  static Optional<KeyFingerprint> check(
      Path parent, Collection<String> runs, @Nullable KeyFingerprint pinned, VerificationLog log)
      throws IOException {
    Optional<byte[]> bytes = RunStore.readBytes(parent.resolve(Attestation.FILE));
    if (bytes.isEmpty()) {
      String fix = "the plan was cut off, or is still going; `sanity eval --resume` finishes it";
      log.found(Attestation.FILE, Kind.MISSING, fix);
      return Optional.empty();
    }
    try {
      Map<String, String> listed =
          RunStore.parse(Attestation.FILE, Attestation.FILE, bytes.get(), PlanAttestation.class)
              .files();
      log.compareHashes("", listed, of(parent, runs).files(), "the plan's attestation");
    } catch (InputException e) {
      log.found(Attestation.FILE, Kind.UNREADABLE, e.problems().getFirst());
    }
    return SignatureFiles.check(parent, bytes.get(), pinned, log);
  }
}
