import java.util.List;
import java.util.stream.Collectors;

class Sample {
  record Word(String text) {}

  static String join(List<Word> words) {
    return words.stream().map(word -> word.text() + "!").collect(Collectors.joining());
  }
}
