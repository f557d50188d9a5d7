package dev.sanityeval.support.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the file arguments of well-known programs, for deny rules. It is not exhaustive. */
final class FileOperands {
  private static final Pattern READERS =
      Pattern.compile(
          "cat|tac|head|tail|less|more|nl|od|xxd|hexdump|strings|base64|cut|sort|uniq|wc|diff|cmp"
              + "|cp|mv|ln|source|\\.");

  /** Their first operand is a pattern or a program. */
  private static final Pattern FILTERS = Pattern.compile("[ef]?grep|rg|sed|awk|jq");

  private static final Pattern WRITERS =
      Pattern.compile("tee|rm|rmdir|unlink|mv|touch|truncate|shred|mkdir");
  private static final Pattern COPIERS = Pattern.compile("cp|ln|install");

  private FileOperands() {}

  static List<ShellNode.Redirection> of(List<ShellWord> words) {
    String program = words.getFirst().program();
    List<ShellWord> operands =
        words.stream().skip(1).filter(w -> !w.value().startsWith("-")).toList();
    boolean inPlace =
        program.equals("sed")
            && words.stream().anyMatch(w -> w.value().matches("-[a-zA-Z]{0,4}i.*|--in-place.*"));
    boolean filter = FILTERS.matcher(program).matches();
    List<ShellNode.Redirection> files = new ArrayList<>();
    for (int i = filter ? 1 : 0; i < operands.size(); i++) {
      boolean target = COPIERS.matcher(program).matches() && i > 0 && i == operands.size() - 1;
      if (!target && (filter || READERS.matcher(program).matches())) {
        files.add(new ShellNode.Redirection(operands.get(i), false));
      }
      if (target || inPlace || WRITERS.matcher(program).matches()) {
        files.add(new ShellNode.Redirection(operands.get(i), true));
      }
    }
    return files;
  }
}
