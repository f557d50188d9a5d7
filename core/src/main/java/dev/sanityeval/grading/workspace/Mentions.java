package dev.sanityeval.grading.workspace;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names of files and folders that some texts mention, as far as words can tell. */
final class Mentions {
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_./%$@+-]++");
  private static final Pattern SLASH = Pattern.compile("/");
  private static final String QUOTES = "\"'`";

  private final Set<String> words = new HashSet<>();

  /** Those that stand in a path, in quotes or in an import, and so are hardly variables. */
  private final Set<String> literals = new HashSet<>();

  void add(String text) {
    for (Matcher word = WORD.matcher(text); word.find(); ) {
      boolean literal =
          word.group().contains("/")
              || (word.start() > 0 && QUOTES.indexOf(text.charAt(word.start() - 1)) >= 0);
      SLASH.splitAsStream(word.group()).forEach(name -> addName(name, literal));
    }
    ImportStatements.targetsIn(text)
        .forEach(target -> literals.addAll(List.of(target.split("[./]", -1))));
  }

  private void addName(String word, boolean literal) {
    String name = word.endsWith(".") ? word.substring(0, word.length() - 1) : word;
    words.add(name);
    if (literal) {
      literals.add(name);
    }
    if (name.contains("%") || name.contains("$")) {
      // Only the extension of such a name is known before the code runs.
      words.add(PathNames.extension(name));
    }
  }

  /** Whether the last name of a path is mentioned. */
  boolean namesInFull(String path) {
    String name = PathNames.name(path);
    String lastWord = name.substring(name.lastIndexOf(' ') + 1);
    return (lastWord.contains(".") ? words : literals).contains(lastWord);
  }

  /** Also whether it is without its extension, as a module is. */
  boolean names(String path) {
    return namesInFull(path) || literals.contains(PathNames.withoutExtension(PathNames.name(path)));
  }

  /** Also whether its extension is, as when code puts a name together. */
  boolean couldName(String path) {
    String extension = PathNames.extension(path);
    return names(path)
        || words.contains(PathNames.name(path))
        || (!extension.isEmpty() && words.contains(extension));
  }
}
