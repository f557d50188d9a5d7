package dev.sanityeval.gateway.llm;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.domain.usage.UsageReport;
import dev.sanityeval.support.config.Price;
import dev.sanityeval.support.config.TomlFile;
import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Installation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The built-in prices, and the user's own, which take precedence. */
public record PriceList(String date, Map<String, Price> shipped, Map<String, Price> users) {
  public static PriceList load(Installation installation, Map<String, Price> users) {
    Problems problems = new Problems();
    TomlSection file =
        TomlSection.root(
            List.of(TomlFile.read(installation.data("prices.toml"), "prices")), problems);
    PriceList list =
        new PriceList(file.requiredText("date"), Price.readAll(file.table("prices")), users);
    file.rejectUnknownKeys();
    problems.throwIfAny();
    return list;
  }

  /**
   * @param source the date of the shipped list, or {@code configuration}
   */
  public record Entry(Price price, String source) {
    public double cost(Tokens tokens) {
      Price.Rates rates = tokens.input() > price.longAbove() ? price.longRates() : price.rates();
      long fresh = Math.max(0, tokens.input() - tokens.cached() - tokens.cacheWrite());
      long hour = Math.min(tokens.cacheWriteHour(), tokens.cacheWrite());
      return (fresh * rates.input()
              + tokens.cached() * rates.cachedInput()
              + (tokens.cacheWrite() - hour) * rates.cacheWrite()
              + hour * rates.cacheWriteHour()
              + tokens.output() * rates.output())
          / 1e6;
    }
  }

  /** The price of a model, under any of its {@linkplain ModelNames spellings}. */
  public Optional<Entry> find(String model) {
    return configured(model).or(() -> listed(model));
  }

  /**
   * The price of the model that answered a request. The name that was asked for counts only if it
   * is the same model's, or is one that only the user prices, such as that of a deployment.
   */
  public Optional<Entry> findForAnswer(String answered, String asked) {
    boolean isAlias = ModelNames.isSameModel(answered, asked) || listed(asked).isEmpty();
    return configured(answered)
        .or(() -> configured(asked).filter(_ -> isAlias))
        .or(() -> listed(answered));
  }

  private Optional<Entry> configured(String model) {
    return find(users, model).map(price -> new Entry(price, UsageReport.ModelUse.CONFIGURED));
  }

  private Optional<Entry> listed(String model) {
    return find(shipped, model).map(price -> new Entry(price, date));
  }

  private static Optional<Price> find(Map<String, Price> prices, String model) {
    return ModelNames.spellings(model).stream()
        .flatMap(name -> Stream.ofNullable(prices.get(name)))
        .findFirst();
  }
}
