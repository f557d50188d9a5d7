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
 * JSON can put a null, or a number too large for a double, anywhere, whatever a record declares.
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

  /** The first such value, in words. */
  static Optional<String> flaw(String key, @Nullable Object value) {
    return switch (value) {
      case null -> Optional.of(key + " holds null");
      case Double number when !Double.isFinite(number) -> Optional.of(key + " holds " + number);
      case Collection<?> items ->
          items.stream().flatMap(item -> flaw(key, item).stream()).findFirst();
      case Map<?, ?> map -> flaw(key, map.values());
      case Record record ->
          FIELDS.get(record.getClass()).stream()
              .flatMap(field -> flaw(record, field).stream())
              .findFirst();
      default -> Optional.empty();
    };
  }

  private static Optional<String> flaw(Record record, Field field) {
    try {
      Object value = field.accessor().invoke(record);
      return value == null && field.nullable() ? Optional.empty() : flaw(field.key(), value);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(field.key(), e);
    }
  }
}
