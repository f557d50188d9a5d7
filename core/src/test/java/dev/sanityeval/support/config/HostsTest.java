package dev.sanityeval.support.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostsTest {
  @ParameterizedTest
  @CsvSource({
    "Example.com, example.COM., 8080, true",
    "example.com, www.example.com, 443, false",
    "*.example.com, a.b.example.com, 443, true",
    "*.example.com, example.com, 443, false",
    "*.example.com, badexample.com, 443, false",
    "*.example.com, evil.test/.example.com, 443, false",
    "example.com:8443, example.com, 443, false",
    "[::1]:80, [::1], 80, true"
  })
  void aPatternMatches(String pattern, String host, int port, boolean matches) {
    assertThat(HostPattern.parse(pattern).orElseThrow().matches(host, port)).isEqualTo(matches);
  }

  @Property(seed = "5")
  void nothingAroundANameMakesAnotherHostMatch(@ForAll String before, @ForAll String after) {
    String host = before + "example.com" + after;
    if (new HostPattern("*.example.com", 0).matches(host, 443)) {
      assertThat(host).matches("(?i)[\\w.-]+\\.example\\.com\\.?");
    }
    assertThat(new HostPattern("example.com", 0).matches(host, 443))
        .isEqualTo(host.matches("example\\.com\\.?"));
  }

  @ParameterizedTest
  @CsvSource({
    "api.test, true",
    "a.corp.test, false",
    "corp.test, false",
    "10.1.2.3, false",
    "11.1.2.3, true",
    "localhost, false"
  })
  void theUsersProxyIsUsedExceptForThisMachineAndNoProxy(String host, boolean used) {
    ProcessEnvironment environment =
        new ProcessEnvironment(
            Map.of("ALL_PROXY", "proxy.test:3128", "no_proxy", ".corp.test, 10.0.0.0/8"),
            Path.of("/"));
    assertThat(new Proxies(environment).proxyFor(true, host, 443).isPresent()).isEqualTo(used);
  }
}
