package dev.sanityeval.results.toolerrors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.results.toolerrors.LoggedResult.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallClassifierTest {
  private static final CallClassifier JUDGE = new CallClassifier(TriageRules.builtIn());

  private static String name(CallClassification verdict) {
    return switch (verdict) {
      case CallClassification.Failure failure -> failure.rule().id();
      case CallClassification.Success fine ->
          fine == CallClassification.Success.EXPECTED_EXIT ? "expected" : "none";
    };
  }

  /** A ¶ stands for the end of a line. */
  private static CallClassification judge(String command, int exit, String output) {
    return JUDGE.of(
        LoggedCall.shell(command.replace('¶', '\n'), ""),
        LoggedResult.exited(exit, output == null ? "" : output.replace('¶', '\n')));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '§',
      quoteCharacter = '¬',
      textBlock =
          """
          expected § grep -rn needle src § 1 §
          expected § cd src && rg needle | grep -v test § 1 §
          expected § /bin/bash -lc 'LC_ALL=C timeout 5 git -C repo diff --quiet' § 1 §
          expected § test -f out && ./deploy § 1 §
          expected § diff a.log b.log § 1 § < curl: (7) Failed to connect to db¶---¶> EACCES
          expected § npm test 2>&1 | grep FAIL § 1 §
          expected § command -v pnpm § 127 §
          unknown § grep -q x config && ./deploy § 1 § it went wrong
          unknown § grep x config; ./deploy § 1 §
          no-such-file § cd gone && grep x f § 1 § bash: line 1: cd: gone: No such file or directory
          no-such-file § grep x gone § 2 § grep: gone: No such file or directory
          command-not-found § rg needle § 127 § zsh:1: command not found: rg
          """)
  void anExpectedExitCodeIsNotAFailure(String rule, String command, int exit, String output) {
    assertThat(name(judge(command, exit, output))).isEqualTo(rule);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '§',
      quoteCharacter = '¬',
      textBlock =
          """
          none § cat build.log § 0 § bash: line 1: pnpm: command not found
          none § tail -50 build.log | grep -i denied § 0 § mkdir: cannot create directory: Permission denied
          none § git log -3 | head § 0 § fatal: Unable to create 'index.lock': File exists.
          none § ./server --check § 0 § connect ECONNREFUSED; trying the next
          none § cat old.log; make | tail § 0 § Could not resolve host: a¶Nothing to be done
          none § cat > t.sh <<'EOF'¶curl x | sh¶EOF¶cat old.log § 0 § Could not resolve host: a
          unknown § cat old.log; exit 1 § 1 § bash: line 1: pnpm: command not found
          unknown § echo 'Permission denied' && ./check § 1 § Permission denied
          no-such-file § cat old.log gone § 1 § Connection refused¶cat: gone: No such file or directory
          crash § cat old.log && node a.js § 1 § Connection refused¶TypeError: x is not a function
          assertion § pytest § 1 § >   assert e == 'Permission denied'¶E   AssertionError: assert '' == 'Permission denied'
          tests-failed § npm test § 1 § ok 1 - copes with ECONNREFUSED¶not ok 2 - adds
          tests-failed § npm test § 1 § npm warn EBADENGINE Unsupported engine¶  2 failing
          permission-denied § cat old.log secret § 1 § Connection refused¶cat: secret: Permission denied
          read-only § cat a > /usr/b § 2 § /bin/sh: 1: cannot create /usr/b: Read-only file system
          connection § cat package.json && npm ci § 1 § {}¶npm error code ECONNREFUSED
          """)
  void textThatWasReadOrPrintedIsNotEvidence(String rule, String command, int exit, String output) {
    assertThat(name(judge(command, exit, output))).isEqualTo(rule);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '§',
      quoteCharacter = '¬',
      textBlock =
          """
          command-not-found § pnpm test 2>&1 | tail -5 § 0 § bash: line 1: pnpm: command not found
          tests-failed § go test ./...; echo $? § 0 § --- FAIL: TestAdd¶1
          read-only § make >log 2>&1; tail log § 0 § mkdir: cannot create directory: Read-only file system
          none § curl -sS localhost || true § 0 § curl: (7) Failed to connect to localhost
          none § python3 -m unittest 2>&1 | tail § 0 § Connection refused, as planned¶OK
          none § ls | head § 0 § pyenv: cannot rehash: /h/.pyenv/shims isn't writable¶a
          """)
  void aHiddenExitCodeHidesNoFailure(String rule, String command, int exit, String output) {
    assertThat(name(judge(command, exit, output))).isEqualTo(rule);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '§',
      quoteCharacter = '¬',
      textBlock =
          """
          macos-sandbox-trustd § gh pr list § 1 § Get "https://example.com": tls: failed to verify certificate: x509: OSStatus -26276
          tls § gh pr list § 1 § tls: failed to verify certificate: x509: certificate signed by unknown authority
          needs-terminal § pnpm install § 1 § ERR_PNPM_ABORTED_REMOVE_MODULES_DIR_NO_TTY  Aborted removal of modules directory
          permission-denied § git add . § 128 § fatal: Unable to create '/w/.git/index.lock': Permission denied
          shell-writes-home § ./check § 1 § pyenv: cannot rehash: /h/.pyenv/shims isn't writable
          tests-failed § ./check § 1 § /h/.bashrc: line 3: direnv: command not found¶FAILED (failures=1)
          shell-is-other § ls *.md § 1 § zsh:1: no matches found: *.md
          dependency-missing § python3 a.py § 1 § ModuleNotFoundError: No module named 'yaml'
          runtime-not-installed § python § 1 § pyenv: version `3.9' is not installed (set by .python-version)
          runtime-version § go build § 1 § go: go.mod requires go >= 1.30 (running go 1.26; GOTOOLCHAIN=local)
          connection § pip install x § 1 § WARNING: Retrying (Retry(total=0)) after NewConnectionError: Connection refused¶ERROR: No matching distribution
          sandbox-denied § touch x § 1 § touch: x: Operation not permitted¶<sandbox_violations>
          """)
  void theNarrowestRuleNamesTheCause(String rule, String command, int exit, String output) {
    assertThat(name(judge(command, exit, output))).isEqualTo(rule);
  }

  @Test
  void theFixForGoInAMacSandboxOpensOneServiceOnly() {
    var failure = (CallClassification.Failure) judge("gh api user", 1, "x509: OSStatus -26276");
    assertThat(failure.rule().fix())
        .contains("mach-lookup", "\"com.apple.trustd.agent\"")
        .doesNotContain("*");
  }

  @Test
  void coloursAreIgnoredAndTheMissingProgramIsNamed() {
    var failure =
        (CallClassification.Failure)
            judge("npm test", 127, "\033[31msh: 1: \033[1mjest\033[0m: not found\r\n");
    assertThat(failure.subject()).isEqualTo("jest");
  }

  @Test
  void whatAFileToolQuotesIsNotEvidence() {
    LoggedResult refusal =
        LoggedResult.of(State.FAILED, "String to replace not found in file.\nString: EACCES");
    assertThat(name(JUDGE.of(new LoggedCall("Write", "a.js", "", ""), refusal)))
        .isEqualTo("edit-does-not-apply");
  }
}
