package dev.sanityeval.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.domain.usage.UsageReport;
import dev.sanityeval.gateway.llm.ApiCodec;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.gateway.llm.PriceList;
import dev.sanityeval.gateway.llm.ResponseDecoder;
import dev.sanityeval.gateway.llm.ResponseState;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.config.Price;
import dev.sanityeval.support.config.SpendingCaps;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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

  private static UsageLedger ledger(Budget trial, Budget run) {
    return ledger(trial, new TrialAccount(run, (_, _) -> {}));
  }

  private static UsageLedger ledger(Budget trial, TrialAccount account) {
    UsageLedger ledger = new UsageLedger(PRICES, trial, account, "provider");
    account.add(ledger);
    return ledger;
  }

  private static Admission admit(UsageLedger ledger, String model, boolean paid)
      throws InterruptedException {
    ModelRequest request =
        new ModelRequest(
            ApiCodec.of(Api.MESSAGES), "/v1/messages", Json.object().put("model", model));
    return ledger.admit(request, 0, paid, Duration.ZERO);
  }

  private static void answer(UsageLedger ledger, String asked, ResponseState state)
      throws Exception {
    try (UsageLedger.Charge charge = ledger.begin(asked, true)) {
      charge.finish(state);
    }
  }

  private static ResponseState response(String json) throws Exception {
    return response(Api.MESSAGES, json);
  }

  private static ResponseState response(Api api, String json) throws Exception {
    ResponseDecoder decoder = new ResponseDecoder(ApiCodec.of(api));
    byte[] bytes = json.getBytes(UTF_8);
    decoder.accept(bytes, bytes.length);
    decoder.finish();
    return decoder.state();
  }

  private static ResponseState complete(String model, boolean usage) throws Exception {
    return response(
        "{\"type\": \"message\", \"model\": \"%s\"%s}".formatted(model, usage ? ", " + USAGE : ""));
  }

  /** Makes up to ten calls, and describes the cutoff that refused one. */
  private static String callUntilRefused(
      UsageLedger ledger, String model, boolean paid, boolean usage) throws Exception {
    for (int i = 0; i < 10; i++) {
      Admission admission = admit(ledger, model, paid);
      if (admission instanceof Admission.Refused(Cutoff cutoff)) {
        return switch (cutoff) {
          case Cutoff.TrialCap(Budget.Reached cap) -> "trial " + cap.kind();
          case Cutoff.RunCap(Budget.Reached cap) -> "run " + cap.kind();
          case Cutoff.Unpriced _ -> "unpriced";
          case Cutoff.NoUsage _, Cutoff.UsageAvoided _ -> "no usage";
        };
      }
      try (var _ = (Admission.Granted) admission) {
        answer(ledger, model, complete(model, usage));
      }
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
      throws Exception {
    Budget run = budget(runCap);
    UsageLedger ledger = ledger(budget(trialCap), run);
    assertThat(callUntilRefused(ledger, model, paid, usage)).isEqualTo(cutoff);
    assertThat(ledger.usageReport().requests()).isEqualTo(admitted);
    assertThat(run.spent().requests()).isEqualTo(admitted);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cost 0.6", "tokens 360", "requests 3"})
  void trialsShareTheRunsCap(String cap) throws Exception {
    Budget run = budget(cap);
    UsageLedger first = ledger(budget("requests 2"), run);
    UsageLedger second = ledger(budget("requests 2"), run);
    assertThat(callUntilRefused(first, "priced", true, true)).startsWith("trial");
    assertThat(callUntilRefused(second, "priced", true, true)).startsWith("run");
    assertThat(second.usageReport().requests()).isOne();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # Model asked for, model that answered, reports usage, model recorded, cost
          priced   | priced          | true  | priced          | 0.2
          alias    | priced-20250929 | true  | priced-20250929 | 0.2
          priced   | renamed         | true  | renamed         |
          priced   | ''              | true  | priced          | 0.2
          homemade | homemade        | true  | homemade        |
          priced   | priced          | false | priced          |
          """)
  void theLedgerNamesTheModelThatAnsweredAndAnUnknownCostIsNull(
      String asked, String answered, boolean usage, String recorded, @Nullable Double cost)
      throws Exception {
    UsageLedger ledger = ledger(budget(null), budget(null));
    answer(ledger, asked, complete(answered, usage));
    UsageReport report = ledger.usageReport();
    assertThat(report.models()).extracting(UsageReport.ModelUse::model).containsExactly(recorded);
    assertThat(report.usage().costUsd()).isEqualTo(cost);
    assertThat(report.requestsWithoutUsage()).isEqualTo(usage ? 0 : 1);
  }

  @Test
  void tokensCountAsTheyStreamAndOnlyOnce() throws Exception {
    Budget run = budget("tokens 100");
    UsageLedger ledger = ledger(budget(null), run);
    UsageLedger.Charge charge = ledger.begin("priced", true);
    charge.update(response("{\"type\": \"message_delta\", \"usage\": {\"input_tokens\": 100}}"));
    assertThat(callUntilRefused(ledger, "priced", true, true)).isEqualTo("run TOKENS");
    charge.finish(complete("priced", true));
    assertThat(run.spent()).isEqualTo(new Budget.Spent(0.2, 120, 0));
  }

  @Test
  void brokenStreamsDoNotCountAsAProviderThatReportsNoUsage() throws Exception {
    UsageLedger ledger = ledger(budget("tokens 100"), budget(null));
    for (int i = 0; i < 5; i++) {
      answer(ledger, "priced", response("{\"type\": \"message_start\"}"));
      answer(ledger, "priced", response(Api.CHAT, "data: {\"error\": {}}\n\ndata: [DONE]\n\n"));
    }
    assertThat(admit(ledger, "priced", true)).isInstanceOf(Admission.Granted.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # Each call uses 120 tokens, for $0.20, and reserves twice that.
          # Trial cap, run cap, answers so far, how many of 16 calls are admitted at once
                     |             | 0 | 16
                     | requests 99 | 0 | 16
                     | cost 100    | 0 | 1
          tokens 9999|             | 0 | 1
                     | cost 100    | 1 | 16
                     | cost 1.5    | 1 | 4
                     | cost 1.5    | 6 | 1
          cost 1.5   | cost 100    | 1 | 4
                     | tokens 900  | 1 | 4
          """)
  void callsRunInParallelOnlyWhileTheirEstimatesFit(
      @Nullable String trialCap, @Nullable String runCap, int answers, long admitted)
      throws Exception {
    UsageLedger ledger = ledger(budget(trialCap), budget(runCap));
    for (int i = 0; i < answers; i++) {
      answer(ledger, "priced", complete("priced", true));
    }
    List<Admission> all = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      all.add(admit(ledger, "priced", true));
    }
    assertThat(all).noneMatch(Admission.Refused.class::isInstance);
    assertThat(all.stream().filter(Admission.Granted.class::isInstance).count())
        .isEqualTo(admitted);
    assertThat(ledger.usageReport().requests()).isEqualTo(admitted);
  }

  @Test
  void aModelThatHasNotAnsweredHoldsBackOnlyCallsWithoutAnEstimate() throws Exception {
    Budget run = budget("tokens 100000");
    UsageLedger ledger = ledger(budget(null), run);
    answer(ledger, "priced", complete("priced", true));
    assertThat(admit(ledger, "slow", true)).isInstanceOf(Admission.Granted.class);
    UsageLedger other = ledger(budget(null), run);
    assertThat(admit(other, "slow", true)).isInstanceOf(Admission.Deferred.class);
    assertThat(admit(other, "priced", true)).isInstanceOf(Admission.Granted.class);
  }

  @Test
  void oneSmallAnswerDoesNotLetManyLargeRequestsPassACap() throws Exception {
    UsageLedger ledger = ledger(budget(null), budget("cost 10"));
    answer(ledger, "priced", complete("priced", true));
    var body = Json.object().put("model", "priced").put("max_tokens", 2000);
    ModelRequest large = new ModelRequest(ApiCodec.of(Api.MESSAGES), "/v1/messages", body);
    assertThat(ledger.admit(large, 0, true, Duration.ZERO)).isInstanceOf(Admission.Granted.class);
    assertThat(ledger.admit(large, 0, true, Duration.ZERO)).isInstanceOf(Admission.Deferred.class);
  }

  @Test
  void aCostCapStopsEveryTrialOnceAModelWithNoPriceHasAnswered() throws Exception {
    Budget run = budget("cost 10");
    answer(ledger(budget(null), run), "priced", complete("homemade", true));
    assertThat(admit(ledger(budget(null), run), "priced", true))
        .isEqualTo(new Admission.Refused(new Cutoff.Unpriced("homemade", false)));
  }

  @Test
  void aCallIsRecordedAsALowerBoundUntilItsEndAndIsNotSentUnrecorded() throws Exception {
    List<String> records = new ArrayList<>();
    TrialAccount account =
        new TrialAccount(
            budget(null),
            (report, event) -> {
              if (records.size() == 3) {
                throw new IOException("No space left on device");
              }
              Usage usage = report.usage();
              records.add(event + " " + usage.costUsd() + " " + usage.lowerBound());
            });
    UsageLedger ledger = ledger(budget(null), account);
    try (UsageLedger.Charge charge = ledger.begin("priced", true)) {
      for (int i = 0; i < 3; i++) {
        charge.update(
            response("{\"type\": \"message_delta\", \"usage\": {\"input_tokens\": 100}}"));
      }
      charge.update(complete("priced", true));
      charge.finish(complete("priced", true));
    }
    assertThat(records)
        .containsExactly("CALL_STARTS null true", "PROGRESS 0.1 true", "CALL_ENDS 0.2 false");
    assertThatIOException().isThrownBy(() -> ledger.begin("priced", true));
    assertThatIOException().isThrownBy(account::requireRecorded);
    assertThat(ledger.usageReport().lowerBound()).isFalse();
  }

  @Test
  void aJudgesCallIsRecordedTogetherWithTheAgents() throws Exception {
    List<Usage> records = new ArrayList<>();
    TrialAccount account =
        new TrialAccount(budget(null), (report, _) -> records.add(report.usage()));
    answer(ledger(budget(null), account), "priced", complete("priced", true));
    try (UsageLedger.Charge judge = ledger(budget(null), account).begin("priced", true)) {
      assertThat(records.getLast()).isEqualTo(new Usage(100, 0, 20, 0.2, 0.2, true));
      judge.finish(complete("priced", true));
    }
    assertThat(records.getLast()).isEqualTo(new Usage(200, 0, 40, 0.4, 0.4, false));
  }

  @ParameterizedTest
  @CsvSource({"429, false", "500, false", "504, true", "refused, false", "silent, true"})
  void aCallWithNoAnswerIsFreeOnlyIfNoModelCanHaveRun(String how, boolean lowerBound)
      throws Exception {
    UsageLedger ledger = ledger(budget(null), budget(null));
    try (UsageLedger.Charge charge = ledger.begin("priced", true)) {
      switch (how) {
        case "refused" -> charge.failed(new IOException(new ConnectException()));
        case "silent" -> charge.failed(new SocketTimeoutException());
        default -> charge.rejected(Integer.parseInt(how));
      }
    }
    assertThat(ledger.usageReport().usage()).isEqualTo(lowerBound ? Usage.UNREPORTED : Usage.NONE);
    assertThat(ledger.usageReport().models()).isEmpty();
  }
}
