package dev.sanityeval.results.attest;

import java.util.Base64;

/** The text form of a key, as openssl reads and writes it. */
enum Pem {
  PUBLIC,
  PRIVATE;

  String encode(byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return line("BEGIN") + "\n" + body + "\n" + line("END") + "\n";
  }

  /**
   * Also takes the forms that secret stores give it: one line, {@code \n} spelt out, or the body
   * alone.
   *
   * @throws IllegalArgumentException if it is none of these
   */
  byte[] decode(String text) {
    String body = text.replace(line("BEGIN"), "").replace(line("END"), "");
    return Base64.getDecoder().decode(body.replaceAll("\\s|\\\\n", ""));
  }

  private String line(String edge) {
    return "-----" + edge + " " + name() + " KEY-----";
  }
}
