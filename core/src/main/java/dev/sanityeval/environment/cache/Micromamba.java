package dev.sanityeval.environment.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.io.FileData;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Finds micromamba on PATH, or fetches the official release. scripts/jdk.sh pins the same one. */
record Micromamba(CacheFolder cache, ProcessEnvironment environment, Notices notices) {
  private static final String VERSION = "2.9.0-0";
  private static final String RELEASE =
      "https://github.com/mamba-org/micromamba-releases/releases/download/" + VERSION;
  private static final int MAX_BYTES = 64 << 20;

  Path program() throws IOException {
    Optional<Path> onPath = environment.findProgram("micromamba");
    if (onPath.isPresent()) {
      return onPath.get();
    }
    return cache.once(CacheFolder.Category.MICROMAMBA, VERSION, this::fetch).resolve("micromamba");
  }

  private void fetch(Path folder) throws IOException {
    String url =
        environment.get("SANITY_MICROMAMBA_URL").orElse(RELEASE)
            + "/micromamba-"
            + CondaPlatform.name();
    notices.info("Fetching micromamba " + VERSION);
    String published = new String(download(url + ".sha256"), UTF_8).strip().split("\\s", 2)[0];
    byte[] program = download(url);
    if (!sha256(program).equalsIgnoreCase(published)) {
      throw failure(url, "it does not match its published checksum");
    }
    new FileData(program, true).writeTo(folder.resolve("micromamba"));
  }

  private byte[] download(String url) {
    try (HttpClient client = client(URI.create(url))) {
      HttpResponse<byte[]> response =
          client
              .sendAsync(
                  HttpRequest.newBuilder(URI.create(url)).build(),
                  HttpResponse.BodyHandlers.limiting(
                      HttpResponse.BodyHandlers.ofByteArray(), MAX_BYTES))
              .orTimeout(10, TimeUnit.MINUTES)
              .whenComplete((_, _) -> client.shutdownNow())
              .join();
      if (response.statusCode() != 200) {
        throw failure(url, "the server answered " + response.statusCode());
      }
      return response.body();
    } catch (CompletionException | IllegalArgumentException e) {
      throw failure(url, requireNonNullElse(e.getMessage(), "no connection"));
    }
  }

  private HttpClient client(URI address) {
    HttpClient.Builder client =
        HttpClient.newBuilder()
            .followRedirects(HttpClient.Redirect.NORMAL)
            .connectTimeout(Duration.ofSeconds(30));
    environment
        .get("https_proxy")
        .or(() -> environment.get("HTTPS_PROXY"))
        .map(URI::create)
        .filter(_ -> "https".equals(address.getScheme()))
        .map(proxy -> new InetSocketAddress(proxy.getHost(), proxy.getPort()))
        .ifPresent(proxy -> client.proxy(ProxySelector.of(proxy)));
    return client.build();
  }

  private static String sha256(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private static EnvironmentException failure(String url, String reason) {
    return new EnvironmentException(
        FailureKind.INSTALL_FAILED,
        "Could not fetch %s: %s. Put micromamba on PATH, or set SANITY_MICROMAMBA_URL to a mirror."
            .formatted(Secrets.withoutLogins(url), reason));
  }
}
