package dev.sanityeval.results.toolerrors;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Finds any of hundreds of phrases in one pass over a text, in any letter case. */
final class PhraseIndex<T> {
  /** Phrases are indexed by this many leading characters. */
  static final int MIN_LENGTH = 4;

  private static final int SLOT_BITS = 16;

  record Hit<T>(T owner, String phrase, int at) {}

  /**
   * @param last its last character, as {@link #push} sees it
   */
  private record Entry<T>(T owner, String phrase, int length, int last) {}

  private final List<List<Entry<T>>> entries = new ArrayList<>(List.of(List.of()));
  private final int[] slots = new int[1 << SLOT_BITS];

  PhraseIndex(List<T> owners, Function<T, List<String>> phrases) {
    for (T owner : owners) {
      for (String phrase : phrases.apply(owner)) {
        int window = 0;
        for (int i = 0; i < MIN_LENGTH; i++) {
          window = push(window, phrase.charAt(i));
        }
        if (slots[slot(window)] == 0) {
          slots[slot(window)] = entries.size();
          entries.add(new ArrayList<>());
        }
        int last = push(0, phrase.charAt(phrase.length() - 1));
        entries.get(slots[slot(window)]).add(new Entry<>(owner, phrase, phrase.length(), last));
      }
    }
  }

  /** In the order of the text. */
  List<Hit<T>> find(String text) {
    List<Hit<T>> hits = new ArrayList<>();
    int window = 0;
    char[] letters = text.toCharArray();
    for (int i = 0; i < letters.length; i++) {
      window = push(window, letters[i]);
      int list = slots[slot(window)];
      if (list != 0) {
        int start = i + 1 - MIN_LENGTH;
        for (Entry<T> entry : entries.get(list)) {
          if (lastCharacterMatches(letters, start, entry)
              && text.regionMatches(true, start, entry.phrase(), 0, entry.phrase().length())) {
            hits.add(new Hit<>(entry.owner(), entry.phrase(), start));
          }
        }
      }
    }
    return hits;
  }

  private static boolean lastCharacterMatches(char[] letters, int start, Entry<?> entry) {
    int end = start + entry.length();
    return start >= 0 && end <= letters.length && push(0, letters[end - 1]) == entry.last();
  }

  /** All non-ASCII characters hash alike, so that they too match in either letter case. */
  private static int push(int window, char next) {
    return window << 8 | (next < 128 ? next | 0x20 : 0);
  }

  private static int slot(int window) {
    return (window * 0x9E3779B1) >>> (32 - SLOT_BITS);
  }
}
