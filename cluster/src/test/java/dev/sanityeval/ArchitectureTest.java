package dev.sanityeval;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.core.importer.Location;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.library.GeneralCodingRules;
import dev.sanityeval.cli.Main;
import dev.sanityeval.support.process.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.NullMarked;

/** In this module because its class path holds the classes of both. */
@AnalyzeClasses(packages = "dev.sanityeval", importOptions = ArchitectureTest.WithoutTests.class)
class ArchitectureTest {
  /** The core's tests arrive as a folder under {@code mvn test}, and as a jar under verify. */
  static final class WithoutTests implements ImportOption {
    @Override
    public boolean includes(Location location) {
      return !location.contains("/test-classes/") && !location.contains("-tests.jar");
    }
  }

  /** The table in docs/architecture.md is the rule, so the two cannot drift apart. */
  @ArchTest
  static void aGroupImportsOnlyFromGroupsBelowIt(JavaClasses classes) throws IOException {
    Map<String, Integer> levels = new HashMap<>();
    Pattern.compile("(?m)^\\| (\\d+) \\| `(\\w+)` \\|")
        .matcher(Files.readString(Path.of("docs/architecture.md")))
        .results()
        .forEach(row -> levels.put(row.group(2), Integer.valueOf(row.group(1))));

    assertThat(classes.size()).isGreaterThan(100);
    assertThat(classes.stream().map(ArchitectureTest::group).distinct())
        .containsExactlyInAnyOrderElementsOf(levels.keySet());
    assertThat(classes.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
        .filteredOn(use -> {
          String from = group(use.getOriginClass());
          String to = group(use.getTargetClass());
          return levels.containsKey(to) && !to.equals(from) && levels.get(to) <= levels.get(from);
        })
        .isEmpty();
  }

  /** Empty for a class of a library. */
  private static String group(JavaClass type) {
    return type.getPackageName().replaceFirst("^dev\\.sanityeval\\.(\\w+).*|.*", "$1");
  }

  @ArchTest
  static final ArchRule NO_CYCLE_BETWEEN_PACKAGES =
      slices().matching("dev.sanityeval.(**)").should().beFreeOfCycles();

  @ArchTest
  static void noClassNameIsUsedTwice(JavaClasses classes) {
    assertThat(classes.stream().filter(JavaClass::isTopLevelClass).map(JavaClass::getSimpleName))
        .filteredOn(name -> !name.equals("package-info"))
        .doesNotHaveDuplicates();
  }

  @ArchTest
  static void everyPackageIsNullMarked(JavaClasses classes) {
    assertThat(classes).allMatch(type -> type.getPackage().isAnnotatedWith(NullMarked.class));
  }

  @ArchTest
  static final ArchRule ONE_CLASS_STARTS_AND_ENDS_PROCESSES =
      noClasses()
          .that()
          .doNotHaveFullyQualifiedName(Processes.class.getName())
          .should()
          .dependOnClassesThat()
          .belongToAnyOf(ProcessBuilder.class)
          .orShould()
          .callMethod(Runtime.class, "exec", String[].class)
          .orShould()
          .callMethod(ProcessHandle.class, "destroyForcibly")
          .orShould()
          .callMethod(Process.class, "destroyForcibly");

  @ArchTest
  static final ArchRule ONLY_MAIN_TOUCHES_THE_REAL_PROCESS =
      noClasses()
          .that()
          .doNotHaveFullyQualifiedName(Main.class.getName())
          .should()
          .accessField(System.class, "out")
          .orShould()
          .accessField(System.class, "err")
          .orShould()
          .accessField(System.class, "in")
          .orShould()
          .callMethod(System.class, "exit", int.class)
          .orShould()
          .callMethod(System.class, "getenv")
          .orShould()
          .callMethod(System.class, "getenv", String.class);

  @ArchTest
  static final ArchRule ONLY_THE_CLI_KNOWS_OF_FLAGS_AND_TERMINALS =
      classes()
          .that()
          .resideOutsideOfPackage("..cli")
          .should()
          .onlyDependOnClassesThat()
          .resideOutsideOfPackages("picocli..", "org.jline..");

  @ArchTest
  static final ArchRule ELAPSED_TIME_COMES_FROM_THE_TICKER =
      noClasses()
          .that()
          .doNotHaveSimpleName("PauseDetector")
          .should()
          .callMethod(System.class, "nanoTime")
          .because("that counts a pause of the machine, and Ticker.SYSTEM does not");

  @ArchTest
  static final ArchRule NO_MUTABLE_STATICS = fields().that().areStatic().should().beFinal();

  @ArchTest
  static final ArchRule NO_GENERIC_EXCEPTIONS =
      GeneralCodingRules.NO_CLASSES_SHOULD_THROW_GENERIC_EXCEPTIONS;
}
