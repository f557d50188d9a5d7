package dev.sanityeval.support.config;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * A model's prices, in US dollars for a million tokens.
 *
 * @param longAbove the input tokens of one request above which {@code longRates} apply to all of it
 */
public record Price(Rates rates, long longAbove, Rates longRates) {
  public record Rates(
      double input, double cachedInput, double cacheWrite, double cacheWriteHour, double output) {
    static Rates read(TomlSection table) {
      table.require("input");
      table.require("output");
      double input = table.amount("input").orElse(0.0);
      double write = table.amount("cache_write").orElse(input);
      double cached = table.amount("cached_input").orElse(input);
      double writeHour = table.amount("cache_write_1h").orElse(write);
      return new Rates(input, cached, write, writeHour, table.amount("output").orElse(0.0));
    }
  }

  /** A {@code [prices]} table, by the model's name in lower case. */
  public static Map<String, Price> readAll(TomlSection prices) {
    Map<String, Price> all = new HashMap<>();
    for (String model : prices.keys()) {
      TomlSection table = prices.table(model);
      Rates rates = Rates.read(table);
      TomlSection tier = table.table("long");
      if (tier.exists()) {
        tier.require("above");
      }
      long longAbove = tier.positiveLong("above").orElse(Long.MAX_VALUE);
      Rates longRates = tier.exists() ? Rates.read(tier) : rates;
      all.put(model.toLowerCase(Locale.ROOT), new Price(rates, longAbove, longRates));
    }
    return all;
  }
}
