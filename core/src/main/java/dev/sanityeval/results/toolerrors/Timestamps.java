package dev.sanityeval.results.toolerrors;

import dev.sanityeval.support.errors.InputException;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the timestamps in logs, and the value of {@code --since}. */
public final class Timestamps {
  private static final Pattern AGE =
      Pattern.compile("(\\d{1,6}) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?");
  private static final Map<Character, Integer> MINUTES_PER_UNIT =
      Map.of('m', 1, 'h', 60, 'd', 24 * 60, 'w', 7 * 24 * 60);
  private static final DateTimeFormatter ISO =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .appendOffsetId()
          .optionalEnd()
          .optionalEnd()
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Timestamps() {}

  /**
   * An age, a date or a time, as {@code --since} takes it.
   *
   * @throws InputException if it is none of them
   */
  public static Instant since(String typed, Clock clock) {
    Matcher age = AGE.matcher(typed.strip().toLowerCase(Locale.ROOT));
    if (age.matches()) {
      long minutes =
          Long.parseLong(age.group(1)) * MINUTES_PER_UNIT.getOrDefault(age.group(2).charAt(0), 0);
      return clock.instant().minus(Duration.ofMinutes(minutes)).truncatedTo(ChronoUnit.SECONDS);
    }
    return parse(typed.strip(), clock.getZone())
        .orElseThrow(() ->
            new InputException(
                "--since: \"%s\" is not an age or a date. Write it like 30m, 12h, 7d, 2w, 2026-12-01 or 2026-12-01T09:30."
                    .formatted(typed)));
  }

  /**
   * @param zone for a time that names none
   */
  public static Optional<Instant> parse(String text, ZoneId zone) {
    try {
      return text.isEmpty()
          ? Optional.empty()
          : Optional.of(ISO.withZone(zone).parse(text.replace(' ', 'T'), Instant::from));
    } catch (DateTimeException _) {
      return Optional.empty();
    }
  }
}
