package dev.sanityeval.results.attest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.StoredSamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SigningTest extends ProjectTest {
  private static final String KEY = "../home/.config/sanity/signing/key.pem";
  private static final String VARIABLE = "SANITY_SIGNING_KEY";
  private static final String STRANGER = "sha256:" + "0".repeat(64);

  private String signerOf(String folder) {
    return text(project.sanity("verify --json " + folder).exits(0).json(), "/signer");
  }

  /** Makes ci.pem with openssl, and gives its fingerprint. */
  private String opensslKey() throws Exception {
    String printed =
        project
            .shell(
                "openssl genpkey -algorithm ed25519 -out ci.pem; openssl pkey -in ci.pem -pubout -outform DER | openssl dgst -sha256 -r")
            .exits(0)
            .out();
    return "sha256:" + printed.substring(0, 64);
  }

  private String body(String pem) throws IOException {
    return project.read(pem).lines().toList().get(1);
  }

  @Test
  void theFirstRunMakesAPrivateKeyAndTellsItsFingerprintOnce() throws IOException {
    project.eval("noop", "--dry-run").exits(0);
    assertThat(project.has(KEY)).isFalse();
    String said = project.eval("noop", "").exits(0).err();
    String signer = signerOf("out");
    assertThat(said).containsOnlyOnce(signer);
    assertThat(Files.getPosixFilePermissions(project.dir.resolve(KEY)))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(project.sanity("eval --resume out").exits(0).err()).doesNotContain("sha256:");
    assertThat(project.sanity("verify out --signer " + signer).exits(0).out())
        .contains("Signed by " + signer);
    project.sanity("verify out --signer " + signer.substring(7).toUpperCase(Locale.ROOT)).exits(0);
  }

  @Test
  void theRecipeInTheDocsChecksASignatureWithOpensslAlone() throws Exception {
    String docs = Files.readString(Path.of("docs/verifying.md"));
    int start = docs.indexOf("openssl base64");
    String recipe = "cd out\n" + docs.substring(start, docs.indexOf("```", start));
    project.eval("noop", "").exits(0);
    assertThat(project.shell(recipe).exits(0).out())
        .contains("Signature Verified Successfully", signerOf("out").substring(7));
    project.append("out/attestation.json", " ");
    assertThat(project.shell(recipe).exits(1).out()).contains("Failure");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      textBlock =
          """
          echo >> attestation.json                                             @ bad signature: attestation.sig
          echo junk! > attestation.sig                                         @ bad signature: attestation.sig
          : > attestation.sig                                                  @ bad signature: attestation.sig
          rm attestation.sig; mkfifo attestation.sig                           @ bad signature: attestation.sig
          openssl genpkey -algorithm ed25519 | openssl pkey -pubout >signer.pem @ bad signature: attestation.sig
          openssl genpkey -algorithm ed448 | openssl pkey -pubout >signer.pem  @ no Ed25519 public key
          rm attestation.sig                                                   @ missing: attestation.sig
          rm attestation.sig signer.pem                                        @ missing: signer.pem
          """)
  void aSignatureThatDoesNotHoldFailsWithoutAPin(String change, String finding) throws Exception {
    project.eval("noop", "").exits(0);
    project.shell("cd out; " + change).exits(0);
    assertThat(project.sanity("verify out").exits(1).out())
        .contains(finding)
        .doesNotContain("Signed by");
  }

  @Test
  void aRunWithNoSignatureIsANoteUnlessASignerIsPinned() {
    String verify = "verify " + StoredSamples.UNSIGNED_RUN;
    assertThat(project.sanity(verify).exits(0).out()).contains("note: The run is not signed");
    assertThat(project.sanity(verify + " --signer " + STRANGER).exits(1).out())
        .contains("unsigned:");
    for (String malformed :
        List.of("sha256:abcd", "", STRANGER + "0", "sha256:" + "g".repeat(64))) {
      assertThat(project.sanity(verify + " --signer=" + malformed).exits(2).err())
          .contains("--signer");
    }
  }

  @Test
  void theVariableNamesOrHoldsAKeyAndResumingSignsAgain() throws Exception {
    project.eval("noop", "").exits(0);
    String first = signerOf("out");
    String fingerprint = opensslKey();
    project.env.put(VARIABLE, "ci.pem");
    assertThat(project.sanity("eval --resume out").exits(0).err())
        .contains("the signature of " + first);
    assertThat(project.sanity("verify out --signer " + first).exits(1).out())
        .contains("other signer", fingerprint);

    Files.delete(project.dir.resolve(KEY));
    String pem = project.read("ci.pem");
    for (String value : List.of(pem, pem.replace("\n", "\\n"), body("ci.pem"))) {
      project.env.put(VARIABLE, value);
      project.sanity("eval --resume out").exits(0);
      assertThat(signerOf("out")).isEqualTo(fingerprint);
    }
    assertThat(project.has(KEY)).isFalse();
  }

  @Test
  void aVariableThatGivesNoKeyStopsTheRunAndIsNotShown() throws Exception {
    opensslKey();
    String mangled = body("ci.pem").substring(0, 50);
    project.env.put(VARIABLE, mangled);
    assertThat(project.eval("noop", "-v").exits(2).err())
        .contains(VARIABLE, "openssl genpkey")
        .doesNotContain(mangled);
    assertThat(project.has("out")).isFalse();
  }

  @Test
  void aKeyInTheVariableReachesNoSandboxAndNoResult() throws Exception {
    opensslKey();
    project.env.put(VARIABLE, project.read("ci.pem"));
    project.trialOf("env; cat /proc/[0-9]*/environ", "");
    assertThat(project.read("out/shell-add/agent.log")).contains("HOME=").doesNotContain(VARIABLE);
    assertThat(project.filesWith("out", body("ci.pem"))).isEmpty();

    project.agent("asks", "env", "env = { K = \"${" + VARIABLE + "}\" }");
    assertThat(project.sanity("eval --tasks-dir tasks --agent asks").exits(2).err())
        .contains("is never passed on");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"~/.config", "~/.config/sanity/signing", "~/.config/sanity/signing/key.pem"})
  void aShareDoesNotShowTheKey(String share) throws Exception {
    opensslKey();
    project.write(KEY, project.read("ci.pem"));
    project.write("../home/notes/a", "shared\n");
    project.write(
        "sanity.toml", "[sandbox]\nshared_readonly_dirs = [\"~/notes\", \"" + share + "\"]\n");
    project.trialOf("cat ~/notes/a ~/.config/sanity/signing/key.pem; true", "");
    assertThat(project.read("out/shell-add/agent.log")).contains("shared");
    assertThat(project.filesWith("out", body(KEY))).isEmpty();
  }

  @Test
  void aNamedKeyStaysHiddenWhenTheRunIsResumedFromAnotherFolder() throws Exception {
    String fingerprint = opensslKey();
    project.write("../home/keys/ci.pem", project.read("ci.pem"));
    project.write("../home/keys/other", "shared\n");
    project.write("sanity.toml", "[sandbox]\nshared_readonly_dirs = [\"~/keys\"]\n");
    project.trialOf("cat ~/keys/*", "");
    project.write("out/journal.jsonl", "");
    project.env.put(VARIABLE, "keys/ci.pem");
    List<String> elsewhere = new ArrayList<>(List.of("env", "-C", project.home.toString()));
    elsewhere.addAll(Project.java());
    project.start(elsewhere, "eval --resume ../project/out").await().exits(0);
    assertThat(project.read("out/shell-add/agent.log")).isEqualTo("shared\n");
    assertThat(signerOf("out")).isEqualTo(fingerprint);
  }

  @Test
  void anAgentCannotPlantAKeyBeforeTheFirstIsMade() throws IOException {
    project.write("../home/.config/other", "");
    project.write("sanity.toml", "[sandbox]\nshared_readwrite_dirs = [\"~/.config\"]\n");
    project.trialOf(
        "cd ~/.config; echo reached > other; mv sanity away; mkdir -p sanity/signing; echo planted > sanity/signing/key.pem; true",
        "");
    assertThat(project.read("../home/.config/other")).isEqualTo("reached\n");
    assertThat(project.read(KEY)).startsWith("-----BEGIN PRIVATE KEY-----");
  }

  @Test
  void aHomeThatCannotHoldAKeyLeavesTheRunUnsigned() throws IOException {
    // Permissions would not stop root, and a file in the way does.
    Path obstacle = project.write("../home/.config", "");
    assertThat(project.eval("noop", "").exits(0).err())
        .contains("warning: the run is unsigned", VARIABLE);
    assertThat(project.sanity("verify out").exits(0).out()).contains("not signed");
    Files.delete(obstacle);
    project.sanity("eval --resume out").exits(0);
    assertThat(signerOf("out")).startsWith("sha256:");
  }

  @Test
  void aDamagedKeyIsKeptAndNoStaleSignatureIs() throws IOException {
    project.eval("noop", "").exits(0);
    project.write(KEY, "damaged");
    assertThat(project.sanity("eval --resume out").exits(0).err()).contains("the run is unsigned");
    assertThat(project.read(KEY)).isEqualTo("damaged");
    assertThat(project.sanity("verify out").exits(0).out()).contains("not signed");
  }
}
