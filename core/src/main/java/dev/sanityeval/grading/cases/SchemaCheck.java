package dev.sanityeval.grading.cases;

import static java.util.Objects.requireNonNullElse;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import dev.sanityeval.support.config.YamlNode;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * {@code json_schema}.
 *
 * @param path of the file to check; empty for the response
 */
record SchemaCheck(Schema schema, Optional<String> path) implements AssertionCheck {

  private static final String DEFAULT_DIALECT = "https://json-schema.org/draft/2020-12/schema";

  /** Empty after a fault. */
  static Optional<AssertionCheck> compile(JsonNode json, Optional<String> path, YamlNode place) {
    // Only the dialects' own schemas are loaded, and those come with the library.
    SchemaRegistry registry =
        SchemaRegistry.withDefaultDialect(
            SpecificationVersion.DRAFT_2020_12,
            builder ->
                builder
                    .schemaLoader(loader ->
                        loader
                            .fetchRemoteResources(false)
                            .allow(iri ->
                                iri.toString().matches("https?://json-schema\\.org/[\\w/#-]*")))
                    .schemaRegistryConfig(
                        SchemaRegistryConfig.builder()
                            .locale(Locale.ENGLISH)
                            .regularExpressionFactory(regex -> {
                              var pattern = RegexPatterns.compile(regex, false);
                              return text -> pattern.matcher(text).find();
                            })
                            .build()));
    try {
      List<String> faults =
          faults(
              registry.getSchema(SchemaLocation.of(json.path("$schema").asString(DEFAULT_DIALECT))),
              json);
      if (faults.isEmpty()) {
        Schema schema = registry.getSchema(json);
        schema.initializeValidators();
        return Optional.of(new SchemaCheck(schema, path));
      }
      place.problem(
          "is not a JSON Schema: " + Wording.shorten(faults.getFirst(), 200) + ". Correct it.");
    } catch (SchemaException | InputException | IllegalArgumentException | StackOverflowError e) {
      place.problem(
          "cannot be used: %s. It must be whole in itself, with each $ref to a part of it."
              .formatted(
                  Wording.shorten(requireNonNullElse(e.getMessage(), "it refers to itself"), 300)
                      .replaceFirst("\\.$", "")));
    }
    return Optional.empty();
  }

  @Override
  public Optional<String> watchedPath() {
    return path;
  }

  @Override
  public Expectation expectation(RunConditions runConditions) {
    return new Expectation(path.orElse("the response"), "be JSON that fits the schema");
  }

  @Override
  public CheckResult look(CaseEvidence evidence) {
    return path.map(file -> FileChecks.read(evidence, file, text -> validate(file, text)))
        .orElseGet(() -> validate("the response", Json.unfenced(evidence.response())));
  }

  private CheckResult validate(String what, String text) {
    Optional<JsonNode> json = Json.parse(text).filter(parsed -> !parsed.isMissingNode());
    if (json.isEmpty()) {
      return CheckResult.of(false, what + " is not JSON: " + TextMatcher.quote(text));
    }
    try {
      List<String> faults = faults(schema, json.get());
      return CheckResult.of(
          faults.isEmpty(), faults.isEmpty() ? what + " fits" : Wording.list(faults, 3));
    } catch (SchemaException | InputException | StackOverflowError _) {
      return new CheckResult(
          CheckResult.Truth.UNKNOWN, "the schema has a $ref that leads nowhere, or only to itself");
    }
  }

  private static List<String> faults(Schema schema, JsonNode json) {
    return schema.validate(json).stream()
        .map(error -> (error.getInstanceLocation() + " " + error.getMessage()).strip())
        .toList();
  }
}
