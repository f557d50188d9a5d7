package dev.sanityeval.shell;

import java.util.ArrayList;
import java.util.List;

/** A part of a parsed line. */
sealed interface Node {
  /**
   * One command. The parser fills its lists, some only when it reaches a here-document.
   *
   * @param inner the substitutions in its words
   * @param input the here-documents and here-strings that it reads
   */
  record Simple(
      List<Word> assignments,
      List<Word> words,
      List<Redirection> redirections,
      List<Node> inner,
      List<Word> input)
      implements Node {
    Simple() {
      this(
          new ArrayList<>(),
          new ArrayList<>(),
          new ArrayList<>(),
          new ArrayList<>(),
          new ArrayList<>());
    }
  }

  record Group(Kind kind, List<Node> parts) implements Node {}

  enum Kind {
    /** Any of the parts may run, in order. */
    SEQUENCE,
    /** Each part runs only if the one before succeeded. */
    AND,
    SUBSHELL,
    LOOP,
    FUNCTION
  }

  record Redirection(Word file, boolean writes) {}
}
