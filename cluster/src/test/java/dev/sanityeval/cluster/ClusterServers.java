package dev.sanityeval.cluster;

import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.cache.Conda;
import dev.sanityeval.environment.cache.CondaPlatform;
import dev.sanityeval.environment.cache.PackageSet;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.Running;
import dev.sanityeval.testing.Silence;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/** Real servers from conda-forge, on loopback, with their telemetry and update checks off. */
public final class ClusterServers {
  public static final String S3_SECRET = "dummy-secret-of-the-bucket";

  /** A server that is listening. */
  public record Started(Running process, int port) implements AutoCloseable {
    public String address() {
      return "127.0.0.1:" + port;
    }

    @Override
    public void close() {
      process.close();
    }
  }

  private final Project machine;
  private final Path bin;

  public ClusterServers(Path temp) throws IOException {
    machine = new Project(temp);
    Silence notices = new Silence();
    Processes processes = new Processes(notices);
    ProcessEnvironment environment = new ProcessEnvironment(Map.copyOf(machine.env), machine.dir);
    bin =
        new Conda(
                new CacheFolder(Project.CACHE, processes, notices), environment, processes, notices)
            .install(
                new PackageSet(
                    "cluster-servers",
                    List.of("temporalio-cli=1.7.0", "seaweedfs=4.18"),
                    Map.of(),
                    CondaPlatform.name()))
            .resolve("bin");
    machine.env.keySet().removeAll(environment.networkSettings().keySet());
    machine.env.put("TEMPORAL_VERSION_CHECK_DISABLED", "1");
  }

  public Started temporal() throws Exception {
    int port = freePorts(1).getFirst();
    Running process =
        machine.start(
            List.of(bin + "/temporal"),
            "server start-dev --headless --ip 127.0.0.1 --dynamic-config-value frontend.enableServerVersionCheck=false --port "
                + port);
    process.until(() -> Files.readString(process.out()).contains(":" + port));
    return new Started(process, port);
  }

  /** With the bucket "trials". */
  public Started s3() throws Exception {
    machine.write(
        "s3.json",
        """
        {"identities": [{"name": "test", "actions": ["Admin", "Read", "List", "Write"],
          "credentials": [{"accessKey": "dummy", "secretKey": "%s"}]}]}
        """
            .formatted(S3_SECRET));
    List<Integer> ports = freePorts(8);
    StringBuilder line =
        new StringBuilder(
            "server -ip=127.0.0.1 -ip.bind=127.0.0.1 -dir=. -master.telemetry=false -master.telemetry.url="
                + Project.NOWHERE
                + " -master.electionTimeout=1s -master.volumeSizeLimitMB=64 -volume.max=20 -volume.minFreeSpace=0 -filer.localSocket=filer.sock"
                + " -s3 -s3.ip.bind=127.0.0.1 -s3.config=s3.json -s3.port.iceberg=0 -s3.localSocket=s3.sock");
    Iterator<Integer> next = ports.iterator();
    for (String part : List.of("s3", "master", "volume", "filer")) {
      line.append(" -%s.port=%d -%1$s.port.grpc=%d".formatted(part, next.next(), next.next()));
    }
    Started server =
        new Started(machine.start(List.of(bin + "/weed"), line.toString()), ports.getFirst());
    server.process().until(() -> listens(server.port()));
    machine
        .shell(
            "curl --fail --silent --show-error --retry 20 --retry-delay 1 --retry-all-errors --aws-sigv4 aws:amz:us-east-1:s3 -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD' --user dummy:%s -X PUT http://%s/trials"
                .formatted(S3_SECRET, server.address()))
        .exits(0);
    return server;
  }

  public static Map<String, String> variablesFor(Started s3) {
    return Map.of(
        "AWS_ENDPOINT_URL",
        "http://" + s3.address(),
        "AWS_ACCESS_KEY_ID",
        "dummy",
        "AWS_SECRET_ACCESS_KEY",
        S3_SECRET);
  }

  private static boolean listens(int port) {
    try (Socket _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  private static List<Integer> freePorts(int count) throws IOException {
    List<ServerSocket> sockets = new ArrayList<>();
    while (sockets.size() < count) {
      sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
    }
    List<Integer> ports = sockets.stream().map(ServerSocket::getLocalPort).toList();
    IOUtils.close(sockets.toArray(Closeable[]::new));
    return ports;
  }
}
