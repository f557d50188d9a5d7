package dev.sanityeval.gateway.llm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.support.config.Price;
import dev.sanityeval.support.io.Installation;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PriceListTest {
  private final PriceList shipped = PriceList.load(new Installation(), Map.of());

  @Test
  void eachKindOfTokenHasItsRateAndALongRequestHasOthers() {
    Price price =
        new Price(new Price.Rates(10, 1, 20, 40, 100), 1000, new Price.Rates(20, 2, 40, 80, 200));
    PriceList.Entry entry = new PriceList.Entry(price, "test");
    assertThat(entry.cost(new Tokens(1000, 600, 300, 100, 10)))
        .isCloseTo((1000 + 600 + 4000 + 4000 + 1000) / 1e6, within(1e-12));
    assertThat(entry.cost(new Tokens(1001, 0, 0, 0, 10)))
        .isCloseTo((20_020 + 2000) / 1e6, within(1e-12));
  }

  @Test
  void aPrefixOrADateDoesNotChangeAModelButASuffixDoes() {
    assertThat(shipped.find("Anthropic/claude-sonnet-4-5-20250929"))
        .isPresent()
        .isEqualTo(shipped.find("claude-sonnet-4-5"));
    assertThat(shipped.find("claude-sonnet-4-5-turbo")).isEmpty();
  }

  @Test
  void theUsersPriceWins() {
    Price.Rates free = new Price.Rates(0, 0, 0, 0, 0);
    PriceList list =
        PriceList.load(
            new Installation(), Map.of("claude-sonnet-4-5", new Price(free, Long.MAX_VALUE, free)));
    assertThat(
            list.find("claude-sonnet-4-5-20250929").orElseThrow().cost(new Tokens(9, 0, 0, 0, 9)))
        .isZero();
  }
}
