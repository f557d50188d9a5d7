package dev.sanityeval.results.toolerrors;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogExcerptsTest {
  private static final String SECRET = "d0mmy0d0mmy0d0mmy0d0mmy";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "curl -H 'Authorization: Bearer %s' x",
        "curl -H \"x-api-key: %s\"",
        "curl -u me:%s x",
        "curl -H 'Cookie: a=b; id=%s'",
        "fatal: unable to access 'https://me:%s@example.com/'",
        "git push https://%s@example.com",
        "postgres://me:p@%s@db/x",
        "DB_PASSWORD=%s make",
        "export TOKEN='a b %s'",
        "deploy --api-key %s",
        "deploy --token=%s",
        "mysql -uroot -p%s",
        "GET https://example.com/?a=1&access_token=%s",
        "{\"client_secret\": \"%s\"}",
        "{\\\"password\\\":\\\"%s\\\"}",
        "bad key sk-ant-%s",
        "ghp_%s was refused",
        "npm_%s was refused",
        "//example.com/:_authToken=%s",
        "docker login -u me -p %s",
        "-----BEGIN RSA PRIVATE KEY-----\n%s"
      })
  void hidesASecret(String form) {
    assertThat(LogExcerpts.BY_SHAPE.of(form.formatted(SECRET)))
        .contains("[redacted]")
        .doesNotContain("d0mmy");
    assertThat(
            LogExcerpts.BY_SHAPE.of(
                "x".repeat(125) + " " + form.formatted(SECRET) + " y".repeat(200)))
        .doesNotContain("d0mmy");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "KeyError: 'total'",
        "mkdir -p out",
        "npm_config_fetch_retries=0 npm ci",
        "git@example.com: Permission denied (publickey).",
        "SyntaxError: Unexpected token '}'"
      })
  void keepsAnError(String line) {
    assertThat(LogExcerpts.BY_SHAPE.of(line)).isEqualTo(line);
  }
}
