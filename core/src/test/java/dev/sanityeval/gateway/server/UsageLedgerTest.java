package dev.sanityeval.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.usage.UsageReport;
import dev.sanityeval.gateway.llm.ApiCodec;
import dev.sanityeval.gateway.llm.PriceList;
import dev.sanityeval.gateway.llm.ResponseDecoder;
import dev.sanityeval.gateway.llm.ResponseState;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.config.Price;
import dev.sanityeval.support.config.SpendingCaps;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageLedgerTest {
  /** Ten cents for 100 tokens in, and as much for 20 out. */
  private static final Price.Rates RATES = new Price.Rates(1000, 1000, 1000, 1000, 5000);

  private static final PriceList PRICES =
      new PriceList(
          "2026-01-01", Map.of("priced", new Price(RATES, Long.MAX_VALUE, RATES)), Map.of());
  private static final String USAGE = "\"usage\": {\"input_tokens\": 100, \"output_tokens\": 20}";

  /** Parses a cap such as {@code cost 0.4}. */
  private static Budget budget(@Nullable String cap) {
    String[] words = (cap == null ? "none" : cap).split(" ", -1);
    return new Budget(
        new SpendingCaps(
            words[0].equals("cost") ? Double.valueOf(words[1]) : null,
            words[0].equals("tokens") ? Long.valueOf(words[1]) : null,
            words[0].equals("requests") ? Long.valueOf(words[1]) : null));
  }

  private static ResponseState response(String json) throws IOException {
    ResponseDecoder decoder = new ResponseDecoder(ApiCodec.of(Api.MESSAGES));
    byte[] bytes = json.getBytes(UTF_8);
    decoder.accept(bytes, bytes.length);
    decoder.finish();
    return decoder.state();
  }

  private static ResponseState complete(String model, boolean usage) throws IOException {
    return response(
        "{\"type\": \"message\", \"model\": \"%s\"%s}".formatted(model, usage ? ", " + USAGE : ""));
  }

  /** Makes up to ten calls, and describes the cutoff that refused one. */
  private static String callUntilRefused(
      UsageLedger ledger, String model, boolean paid, boolean usage) throws IOException {
    for (int i = 0; i < 10; i++) {
      Optional<Cutoff> cutoff = ledger.admit(model, paid);
      if (cutoff.isPresent()) {
        return switch (cutoff.get()) {
          case Cutoff.TrialCap(Budget.Reached cap) -> "trial " + cap.kind();
          case Cutoff.RunCap(Budget.Reached cap) -> "run " + cap.kind();
          case Cutoff.Unpriced _ -> "unpriced";
          case Cutoff.NoUsage _ -> "no usage";
        };
      }
      ledger.new Charge(model).finish(complete(model, usage));
    }
    return "none";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # Each call uses 120 tokens, for $0.20.
          # Trial cap, run cap, model, paid, reports usage, calls admitted, cutoff
                     |            | priced   | true  | true  | 10 | none
          cost 0.5   |            | priced   | true  | true  | 3  | trial COST
          tokens 240 |            | priced   | true  | true  | 2  | trial TOKENS
          tokens 241 |            | priced   | true  | true  | 3  | trial TOKENS
          requests 3 |            | priced   | true  | true  | 3  | trial REQUESTS
                     | cost 0.5   | priced   | true  | true  | 3  | run COST
                     | tokens 240 | priced   | true  | true  | 2  | run TOKENS
                     | requests 3 | priced   | true  | true  | 3  | run REQUESTS
          requests 3 | tokens 1   | priced   | true  | true  | 1  | run TOKENS
          requests 3 | requests 3 | priced   | true  | true  | 3  | trial REQUESTS
          # Eight times 0.2 is just below 1.6 in floating point.
          cost 1.6   |            | priced   | true  | true  | 8  | trial COST
          # A cap that cannot be enforced refuses calls.
          cost 1     |            | homemade | true  | true  | 0  | unpriced
                     | cost 1     | homemade | true  | true  | 0  | unpriced
          cost 1     |            | homemade | false | true  | 10 | none
          tokens 240 |            | homemade | true  | true  | 2  | trial TOKENS
          cost 1     |            | priced   | true  | false | 3  | no usage
                     | tokens 999 | priced   | true  | false | 3  | no usage
          requests 5 |            | priced   | true  | false | 5  | trial REQUESTS
          """)
  void callsAreAdmittedUntilACap(
      @Nullable String trialCap,
      @Nullable String runCap,
      String model,
      boolean paid,
      boolean usage,
      int admitted,
      String cutoff)
      throws IOException {
    Budget run = budget(runCap);
    UsageLedger ledger = new UsageLedger(PRICES, budget(trialCap), run);
    assertThat(callUntilRefused(ledger, model, paid, usage)).isEqualTo(cutoff);
    assertThat(ledger.usageReport(Duration.ZERO).requests()).isEqualTo(admitted);
    assertThat(run.spent().requests()).isEqualTo(admitted);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cost 0.6", "tokens 360", "requests 3"})
  void trialsShareTheRunsCap(String cap) throws IOException {
    Budget run = budget(cap);
    UsageLedger first = new UsageLedger(PRICES, budget("requests 2"), run);
    UsageLedger second = new UsageLedger(PRICES, budget("requests 2"), run);
    assertThat(callUntilRefused(first, "priced", true, true)).startsWith("trial");
    assertThat(callUntilRefused(second, "priced", true, true)).startsWith("run");
    assertThat(second.usageReport(Duration.ZERO).requests()).isOne();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # Model asked for, model that answered, reports usage, model recorded, cost
          priced   | priced          | true  | priced          | 0.2
          alias    | priced-20250929 | true  | priced-20250929 | 0.2
          priced   | renamed         | true  | renamed         | 0.2
          priced   | ''              | true  | priced          | 0.2
          homemade | homemade        | true  | homemade        |
          priced   | priced          | false | priced          |
          """)
  void theLedgerNamesTheModelThatAnsweredAndAnUnknownCostIsNull(
      String asked, String answered, boolean usage, String recorded, @Nullable Double cost)
      throws IOException {
    UsageLedger ledger = new UsageLedger(PRICES, budget(null), budget(null));
    ledger.new Charge(asked).finish(complete(answered, usage));
    UsageReport report = ledger.usageReport(Duration.ZERO);
    assertThat(report.models()).extracting(UsageReport.ModelUse::model).containsExactly(recorded);
    assertThat(report.usage().costUsd()).isEqualTo(cost);
    assertThat(report.requestsWithoutUsage()).isEqualTo(usage ? 0 : 1);
  }

  @Test
  void tokensCountAsTheyStreamAndOnlyOnce() throws IOException {
    Budget run = budget("tokens 100");
    UsageLedger ledger = new UsageLedger(PRICES, budget(null), run);
    UsageLedger.Charge charge = ledger.new Charge("priced");
    charge.update(response("{\"type\": \"message_delta\", \"usage\": {\"input_tokens\": 100}}"));
    assertThat(ledger.admit("priced", true)).containsInstanceOf(Cutoff.RunCap.class);
    charge.finish(complete("priced", true));
    assertThat(run.spent()).isEqualTo(new Budget.Spent(0.2, 120, 0));
  }

  @Test
  void brokenStreamsDoNotCountAsAProviderThatReportsNoUsage() throws IOException {
    UsageLedger ledger = new UsageLedger(PRICES, budget("tokens 100"), budget(null));
    for (int i = 0; i < 5; i++) {
      ledger.new Charge("priced").finish(response("{\"type\": \"message_start\"}"));
    }
    assertThat(ledger.admit("priced", true)).isEmpty();
  }
}
