package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.eval.trial.PreflightChecks;
import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.Redactor;
import dev.sanityeval.support.io.TempFolders;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Examines a project folder and the harness. Only {@link #clearLocks} changes anything.
 *
 * @param context whose working folder is the project's
 * @param timeout for each program and each connection
 */
public record Doctor(CommandContext context, Duration timeout) {
  private static final DoctorCheck.Kind SETTINGS =
      new DoctorCheck.Kind("harness.settings", FailureLayer.CODE);

  /** Clears the stale, empty git locks, after telling of each. */
  public List<Path> clearLocks() throws IOException {
    ProcessEnvironment environment = context.environment();
    return new GitLocks(new ProjectRepository(environment, probe()), environment.workingDir())
        .clear(context.notices());
  }

  /**
   * @param network whether anything beyond loopback may be contacted
   * @param cleared what {@link #clearLocks} gave
   */
  public DoctorReport examine(boolean network, List<Path> cleared) throws IOException {
    ProcessEnvironment environment = context.environment();
    Problems problems = new Problems();
    Settings settings = context.settings(problems);
    Path temp = environment.tempFolder();
    // A TMPDIR that will not do is one of the findings.
    try (TempFolders scratch =
        TempFolders.in(
            Files.isDirectory(temp)
                    && Files.isWritable(temp)
                    && PreflightChecks.room(temp, "").isEmpty()
                ? temp
                : Path.of("/tmp"))) {
      HostServices host =
          new HostServices(
              environment,
              context.installation(),
              context.processes(),
              scratch,
              context.conda(context.cache(settings)).withoutInstalling(),
              context.notices());
      UserShell shell =
          new UserShell(
              environment,
              ReadOnlySandbox.open(host.bubblewraps(), environment, scratch, probe()),
              probe());
      List<DoctorCheck> checks = project(shell, network);
      if (problems.all().isEmpty()) {
        try {
          checks.addAll(
              new ProviderChecks(settings, environment, new ConnectionProbe(environment, timeout))
                  .all(network));
          checks.addAll(new InstallationChecks(context, settings).all());
          checks.addAll(new SandboxChecks(context, settings, host, network).all());
        } catch (InputException e) {
          e.problems().forEach(problems::add);
        }
      }
      problems
          .all()
          .forEach(problem ->
              checks.add(
                  SETTINGS.fail(
                      problem,
                      "Correct that. Until then no run starts, and the harness is not checked further.")));
      Redactor redactor = redactor(shell, settings);
      return new DoctorReport(
          Json.FORMAT_VERSION,
          checks.stream().noneMatch(check -> check.status() == DoctorCheck.Status.FAIL),
          environment.workingDir().toString(),
          checks.stream()
              .map(check -> check.withTexts(text -> Secrets.withoutLogins(redactor.redact(text))))
              .toList(),
          cleared.stream().map(Path::toString).toList());
    }
  }

  private List<DoctorCheck> project(UserShell shell, boolean network) throws IOException {
    ProcessEnvironment agent = shell.agent();
    ProjectRepository repository = new ProjectRepository(agent, probe());
    List<DoctorCheck> checks = new ArrayList<>(new ShellChecks(shell).all());
    checks.addAll(new PathChecks(shell).all());
    checks.addAll(new RuntimeChecks(shell, new VersionRequirements(agent, repository.top())).all());
    checks.addAll(new GitLocks(repository, agent.workingDir()).checks());
    checks.addAll(new WriteChecks(agent, repository).all());
    checks.addAll(new NodeChecks(shell).all());
    checks.addAll(
        new ProxyChecks(agent, repository, new ConnectionProbe(agent, timeout), network).all());
    checks.addAll(new CertificateChecks(agent, repository, context.now()).all());
    return checks;
  }

  /** Start-up files export keys, and what they print is quoted as evidence. */
  private Redactor redactor(UserShell shell, Settings settings) {
    List<String> secrets =
        new ArrayList<>(PreflightChecks.keys(settings, context.environment()).values());
    Stream.concat(
            Stream.of(context.environment()),
            shell.starts().stream().flatMap(start -> start.environment().stream()))
        .flatMap(environment -> environment.matching(Secrets::isSecretName).values().stream())
        // Such as SSH_AUTH_SOCK.
        .filter(value -> !isPath(value))
        .forEach(secrets::add);
    return new Redactor(secrets).withoutPlainWords();
  }

  private ProgramProbe probe() {
    return new ProgramProbe(context.processes(), timeout);
  }

  /** A key in base64 may start with a slash too. */
  private static boolean isPath(String value) {
    int end = value.indexOf('/', 1);
    return value.startsWith("/") && new File(end < 0 ? value : value.substring(0, end)).exists();
  }
}
