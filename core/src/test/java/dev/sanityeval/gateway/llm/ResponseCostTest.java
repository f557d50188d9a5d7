package dev.sanityeval.gateway.llm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.config.Price;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResponseCostTest {
  private static final PriceList PRICES =
      new PriceList(
          "list",
          Map.of("claude-a-1-5", dollarsAToken(1), "claude-b", dollarsAToken(10)),
          Map.of("claude-b", dollarsAToken(8), "mine", dollarsAToken(3)));

  /** A request of over 100 input tokens costs twice as much. */
  private static Price dollarsAToken(double dollars) {
    double rate = dollars * 1e6;
    double high = 2 * rate;
    return new Price(
        new Price.Rates(rate, rate, rate, rate, rate),
        100,
        new Price.Rates(high, high, high, high, high));
  }

  private static String cost(Api api, String asked, String json) throws IOException {
    ResponseDecoder decoder = new ResponseDecoder(ApiCodec.of(api));
    byte[] bytes = json.replace('\'', '"').getBytes(UTF_8);
    decoder.accept(bytes, bytes.length);
    decoder.finish();
    return ResponseCost.of(decoder.state(), asked, PRICES).stream()
        .map(use -> use.model() + " " + use.usage().costUsd() + " " + use.prices())
        .collect(joining(", "));
  }

  @ParameterizedTest
  @CsvSource({
    "claude-a-1-5, claude-a-1-5-20260101,                    2.0 list",
    "claude-a-1-5, anthropic/claude-a-1.5,                   2.0 list",
    "claude-a-1-5, anthropic/claude-1.5-a-20260101,          2.0 list",
    "claude-a-1-5, us.anthropic.claude-a-1-5-20260101-v1:0,  2.0 list",
    "claude-a-1-5, claude-a-1-5@20260101,                    2.0 list",
    "alias,        claude-a-1-5-001,                         2.0 list",
    "claude-a-1-5, glm-5.2,                                  null null",
    "claude-a-1-5, claude-a-1-5-mini,                        null null",
    "claude-a-1-5, mine,                                     6.0 configuration",
    "claude-b,     claude-b-20260101,                        16.0 configuration",
    "claude-b,     glm-5.2,                                  null null",
    "claude-b,     claude-a-1-5,                             2.0 list",
    "mine,         glm-5.2,                                  6.0 configuration"
  })
  void anAnswerHasThePriceOfTheModelThatGaveIt(String asked, String answered, String cost)
      throws IOException {
    String json =
        "{'type': 'message', 'model': '%s', 'usage': {'input_tokens': 1, 'output_tokens': 1}}"
            .formatted(answered);
    assertThat(cost(Api.MESSAGES, asked, json)).isEqualTo(answered + " " + cost);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          # Input tokens in the totals; each step's type, model and input tokens; the cost
          5   | message - 2, advisor_message claude-b 1, message - 3 | claude-a-1-5 5.0 list, claude-b 8.0 configuration
          5   | message claude-b 4, fallback_message claude-a-1-5 5  | claude-a-1-5 5.0 list, claude-b 32.0 configuration
          5   | message - 5, advisor_message other 1                 | claude-a-1-5 5.0 list, other null null
          5   | compaction - 7, message claude-a-1-5-20260101 5      | claude-a-1-5 12.0 list
          5   | advisor_message claude-b 9                           | claude-a-1-5 5.0 list, claude-b 72.0 configuration
          5   | message - 2                                          | claude-a-1-5 5.0 list
          120 | message - 60, message - 60                           | claude-a-1-5 120.0 list
          """)
  void eachStepHasThePriceOfItsOwnModelAndSize(int total, String steps, String cost)
      throws IOException {
    String iterations =
        steps
            .replaceAll("(\\w+) (\\S+) (\\d+)", "{'type': '$1', 'model': '$2', 'input_tokens': $3}")
            .replace("'-'", "null");
    String json =
        "{'type': 'message', 'model': 'claude-a-1-5', 'usage': {'input_tokens': %d, 'iterations': [%s]}}"
            .formatted(total, iterations);
    assertThat(cost(Api.MESSAGES, "claude-a-1-5", json)).isEqualTo(cost);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          CHAT      | claude-b | 'cost': 0.25                     | 0.25 provider
          CHAT      | glm      | 'cost': 0                        | 0.0 provider
          MESSAGES  | glm      | 'cost': 0.25                     | 0.25 provider
          RESPONSES | grok     | 'cost_in_usd_ticks': 2500000000  | 0.25 provider
          CHAT      | glm      | 'cost': 0.25, 'is_byok': true, 'cost_details': {'upstream_inference_cost': 5}  | 5.25 provider
          CHAT      | glm      | 'cost': 0.25, 'is_byok': false, 'cost_details': {'upstream_inference_cost': 5} | 0.25 provider
          CHAT      | glm      | 'cost': 0.25, 'is_byok': true    | null null
          CHAT      | claude-b | 'cost': -1                       | 8.0 configuration
          CHAT      | claude-b | 'cost': 1e999                    | 8.0 configuration
          CHAT      | claude-b | 'cost': 'free'                   | 8.0 configuration
          """)
  void aStatedCostWins(Api api, String model, String stated, String cost) throws IOException {
    String json =
        "{%s, 'model': '%s', 'usage': {'input_tokens': 1, 'prompt_tokens': 1, %s}}"
            .formatted(api == Api.MESSAGES ? "'type': 'message'" : "'output': []", model, stated);
    assertThat(cost(api, "claude-b", json)).isEqualTo(model + " " + cost);
  }
}
