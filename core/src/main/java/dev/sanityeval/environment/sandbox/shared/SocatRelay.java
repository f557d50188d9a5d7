package dev.sanityeval.environment.sandbox.shared;

import dev.sanityeval.environment.cache.Conda;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** socat, which runs inside a sandbox and forwards a loopback port to the gateway's socket. */
public record SocatRelay(Path socat, List<Mount> mounts) {
  // Below the range from which the kernel picks ports, and no well-known server's.
  public static final int PORT = 28417;
  public static final String SOCKET = "/run/sanity/gateway.sock";
  public static final String URL = "http://127.0.0.1:" + PORT;

  // Reading /proc/net/tcp walks the whole machine's table, and takes longer than socat's start.
  private static final String AWAIT_FIRST_SOCKET =
      """
      listens() { while read -r kind _ used _; do \
      [ "$kind" != TCP: ] || { [ "$used" != 0 ]; return; }; done </proc/net/sockstat; }; \
      until listens || ! kill -0 $!; do (:); done\
      """;

  /** The system's socat where the sandbox sees it anyway, else conda-forge's. */
  public static SocatRelay find(HostServices host) throws IOException {
    Optional<Path> system =
        host.environment()
            .findProgram("socat")
            .map(FileOps::real)
            .filter(p -> p.startsWith("/usr"));
    if (system.isPresent()) {
      return new SocatRelay(system.get(), List.of());
    }
    Path prefix = host.conda().installForSandbox(host.helper("socat"));
    Path place = Conda.placeOf(prefix);
    return new SocatRelay(
        place.resolve("bin/socat"), List.of(new Mount.Bind(prefix, place.toString(), false)));
  }

  /**
   * For the supervisor's own shell: leaves the relay in the background, and ends once it listens.
   * Every trial pays for this, so it starts no other program.
   *
   * @param first whether nothing has run in the sandbox yet
   */
  public String start(boolean first) {
    // -t keeps the answer coming to a client that has closed its half of the connection.
    return """
    %s -t 86400 TCP4-LISTEN:%d,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=128 \
    UNIX-CONNECT:%s </dev/null >/dev/null 2>&1 3>&- 9<&- & %s; kill -0 $!\
    """
        .formatted(
            ShellQuoting.quote(socat.toString()),
            PORT,
            SOCKET,
            first ? AWAIT_FIRST_SOCKET : awaitListening(PORT));
  }

  /** One line of shell that ends once the port is open, or the last background process is dead. */
  public static String awaitListening(int port) {
    // The empty subshell has the shell notice a process that has died.
    return """
    listens() { while read -r _ address _ state _; do \
    [ "${address#*:} $state" = "%04X 0A" ] && return; done </proc/net/tcp; return 1; }; \
    until listens || ! kill -0 $!; do (:); done\
    """
        .formatted(port);
  }
}
