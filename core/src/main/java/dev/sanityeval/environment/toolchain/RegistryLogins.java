package dev.sanityeval.environment.toolchain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Redactor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** The passwords and tokens that a set-up command was given, so that none stays in what it left. */
final class RegistryLogins {
  private static final Pattern IN_SETTINGS =
      Pattern.compile(
          "(?i)(?:token|passw(?:or)?d|passphrase|secret|_auth|authident|api_?key)\\w*[\"']?\\s*[=:> ]\\s*[\"']?(?:Bearer |Basic )?([^\\s\"'<]+)");
  private static final Pattern IN_ADDRESS = Pattern.compile("://(?:([^/:@\\s]*):)?([^/@\\s]+)@");

  /** A shorter one, or a mere word or number, may well occur in a dependency's own files. */
  private static final Pattern DISTINCTIVE = Pattern.compile(".{16,}|(?=.*\\d)(?=.*[A-Za-z]).{8,}");

  private static final int MAX_FILE_BYTES = 64 << 20;

  private final Set<String> distinctive = new HashSet<>();
  private final Set<String> all = new HashSet<>();

  void findIn(String text) {
    String settings = text.replaceAll("(?s:<!--.*?-->)|(?m:^\\s*[#;].*)", "");
    IN_SETTINGS.matcher(settings).results().forEach(found -> add(found.group(1)));
    IN_ADDRESS
        .matcher(settings)
        .results()
        .forEach(found -> {
          add(found.group(2));
          if (found.group(1) != null) {
            String login = found.group(1) + ":" + found.group(2);
            add(Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
          }
        });
  }

  void findInVariable(String name, String value) {
    if (Secrets.isSecretName(name) && !value.startsWith("/")) {
      add(value);
    }
    findIn(value);
  }

  private void add(String secret) {
    all.add(secret);
    // In an address it is a login, however plain it is.
    distinctive.add(DISTINCTIVE.matcher(secret).matches() ? secret : ":" + secret + "@");
  }

  String redact(String log) {
    return new Redactor(all).redact(log);
  }

  /** Rewrites each file below the folder that holds one. */
  void removeFrom(Path folder) throws IOException {
    if (distinctive.isEmpty()) {
      return;
    }
    Redactor redactor = new Redactor(distinctive);
    for (Path file : FileOps.filesBelow(folder).values()) {
      if (Files.isRegularFile(file, NOFOLLOW_LINKS) && Files.size(file) <= MAX_FILE_BYTES) {
        FileOps.unlock(file);
        FileData before = FileData.read(file);
        byte[] after = redactor.redact(before.bytes());
        if (!Arrays.equals(before.bytes(), after)) {
          FileOps.unlock(requireNonNull(file.getParent()));
          Files.delete(file);
          before.with(after).writeTo(file);
        }
      }
    }
  }
}
