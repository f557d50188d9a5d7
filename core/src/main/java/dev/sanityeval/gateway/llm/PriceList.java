package dev.sanityeval.gateway.llm;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.support.config.Price;
import dev.sanityeval.support.config.TomlFile;
import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Installation;
import java.util.List;
import java.util.Locale;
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

  /**
   * The price of the first of these names that has one. A relay's prefix and a snapshot's date are
   * ignored. Any other difference in a name may mean another model.
   */
  public Optional<Entry> find(String... names) {
    return find(users, names)
        .map(price -> new Entry(price, "configuration"))
        .or(() -> find(shipped, names).map(price -> new Entry(price, date)));
  }

  private static Optional<Price> find(Map<String, Price> prices, String... names) {
    return Stream.of(names)
        .map(name -> name.toLowerCase(Locale.ROOT))
        .flatMap(name -> Stream.of(name, name.substring(name.lastIndexOf('/') + 1)))
        .flatMap(
            name -> Stream.of(name, name.replaceFirst("[-@]\\d{4}-?\\d\\d-?\\d\\d$|\\[1m]$", "")))
        .flatMap(name -> Stream.ofNullable(prices.get(name)))
        .findFirst();
  }
}
