package dev.sanityeval.support.io;

import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a null in a field that is not nullable, or a number too large for a double. Jackson accepts
 * both.
 */
final class RecordValidator {
  private record Field(String key, Method accessor, boolean nullable) {}

  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return Stream.of(type.getRecordComponents()).map(RecordValidator::field).toList();
        }
      };

  private RecordValidator() {}

  private static Field field(RecordComponent component) {
    Method accessor = component.getAccessor();
    accessor.setAccessible(true);
    return new Field(
        component.getName().replaceAll("(?=[A-Z])", "_").toLowerCase(Locale.ROOT),
        accessor,
        component.getAnnotatedType().isAnnotationPresent(Nullable.class));
  }

  /** Describes the first such value. */
  static Optional<String> firstInvalid(String key, @Nullable Object value) {
    return switch (value) {
      case null -> Optional.of(key + " holds null");
      case Double number when !Double.isFinite(number) -> Optional.of(key + " holds " + number);
      case Collection<?> items ->
          items.stream().flatMap(item -> firstInvalid(key, item).stream()).findFirst();
      case Map<?, ?> map -> firstInvalid(key, map.values());
      case Record record ->
          FIELDS.get(record.getClass()).stream()
              .flatMap(field -> firstInvalid(record, field).stream())
              .findFirst();
      default -> Optional.empty();
    };
  }

  private static Optional<String> firstInvalid(Record record, Field field) {
    try {
      Object value = field.accessor().invoke(record);
      return value == null && field.nullable()
          ? Optional.empty()
          : firstInvalid(field.key(), value);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(field.key(), e);
    }
  }
}
