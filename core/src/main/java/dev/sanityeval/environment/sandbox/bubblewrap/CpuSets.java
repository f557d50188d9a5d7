package dev.sanityeval.environment.sandbox.bubblewrap;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Limits a sandbox's CPU by giving it some of the cores, each sandbox the next ones in turn. */
final class CpuSets {
  private final ProcessEnvironment environment;
  private final AtomicInteger next = new AtomicInteger();

  CpuSets(ProcessEnvironment environment) {
    this.environment = environment;
  }

  @Nullable Integer size(ResourceLimits limits) {
    Double cpus = limits.cpus();
    return cpus == null ? null : Math.min((int) Math.ceil(cpus), allowed().size());
  }

  List<String> commandPrefix(ResourceLimits limits) {
    Integer size = size(limits);
    if (size == null) {
      return List.of();
    }
    Path taskset =
        environment
            .findProgram("taskset")
            .orElseThrow(() ->
                new EnvironmentException(
                    FailureKind.SANDBOX_FAILED,
                    "sandbox.cpus needs taskset. Install util-linux, or remove the key."));
    List<Integer> allowed = allowed();
    int first = next.getAndAdd(size);
    String cores =
        IntStream.range(first, first + size)
            .mapToObj(i -> allowed.get(Math.floorMod(i, allowed.size())).toString())
            .collect(joining(","));
    return List.of(taskset.toString(), "-c", cores);
  }

  private static List<Integer> allowed() {
    try (Stream<String> status = Files.lines(Path.of("/proc/self/status"))) {
      String ranges =
          status.filter(line -> line.startsWith("Cpus_allowed_list:")).collect(joining());
      return Pattern.compile("(\\d+)(?:-(\\d+))?")
          .matcher(ranges)
          .results()
          .flatMapToInt(range ->
              IntStream.rangeClosed(
                  Integer.parseInt(range.group(1)),
                  Integer.parseInt(requireNonNullElse(range.group(2), range.group(1)))))
          .boxed()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
