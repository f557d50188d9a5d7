import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Locale;

/**
 * Java ignores the usual variables for proxies and roots. This writes them for Maven and Gradle. It
 * has to compile on Java 8.
 */
public class Network {
  private static final String MAVEN_PROXY =
      "<proxy><id>%1$s</id><protocol>%1$s</protocol><host>%2$s</host><port>%3$s</port>"
          + "<nonProxyHosts>%4$s</nonProxyHosts></proxy>";
  private static final String JAVA_PROXY =
      "-D%1$s.proxyHost=%2$s -D%1$s.proxyPort=%3$s -Dhttp.nonProxyHosts=%4$s ";

  public static void main(String[] arguments) throws Exception {
    Path folder = Paths.get(arguments[0]);
    String settings =
        String.format(
            "<settings><mirrors>%s</mirrors><proxies>%s%s</proxies></settings>",
            mirror(), proxy("https", MAVEN_PROXY), proxy("http", MAVEN_PROXY));
    Files.write(folder.resolve("settings.xml"), settings.getBytes(StandardCharsets.UTF_8));
    String options = proxy("https", JAVA_PROXY) + proxy("http", JAVA_PROXY);
    if (!variable("ssl_cert_file").isEmpty()) {
      roots(Paths.get(variable("ssl_cert_file")), folder.resolve("roots"));
      options += "-Djavax.net.ssl.trustStore=" + folder.resolve("roots");
    }
    Files.write(folder.resolve("options"), options.getBytes(StandardCharsets.UTF_8));
  }

  /**
   * Under Central's own id, since an offline build uses only what came from an id that it knows.
   */
  private static String mirror() {
    String url = variable("mvnw_repourl");
    return url.isEmpty()
        ? ""
        : "<mirror><id>central</id><mirrorOf>central</mirrorOf><url>"
            + escape(url)
            + "</url></mirror>";
  }

  private static String proxy(String protocol, String format) {
    String address = variable(protocol + "_proxy");
    if (address.isEmpty()) {
      return "";
    }
    URI proxy = URI.create(address.contains("://") ? address : "http://" + address);
    String direct =
        variable("no_proxy").replaceAll("\\s", "").replaceAll("(?:^|,)\\*?\\.?([^,]+)", "$1|*.$1|");
    return String.format(
        format,
        protocol,
        proxy.getHost(),
        proxy.getPort() < 0 ? 80 : proxy.getPort(),
        escape(direct));
  }

  private static void roots(Path bundle, Path file) throws Exception {
    // Unlike PKCS12, this kind gives up its certificates without the password.
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    try (InputStream in = Files.newInputStream(bundle);
        OutputStream out = Files.newOutputStream(file)) {
      for (Certificate root : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("root" + store.size(), root);
      }
      store.store(out, new char[0]);
    }
  }

  private static String variable(String name) {
    return System.getenv()
        .getOrDefault(name, System.getenv().getOrDefault(name.toUpperCase(Locale.ROOT), ""));
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;");
  }
}
