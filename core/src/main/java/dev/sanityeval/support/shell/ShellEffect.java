package dev.sanityeval.support.shell;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that a line may do. */
public sealed interface ShellEffect {
  /**
   * @param wrapper whether all that it does is to run another command, which is listed too
   */
  record Command(List<ShellWord> words, boolean wrapper) implements ShellEffect {}

  /**
   * @param path absolute or under {@code ~}, and not normalised; null if known only at run time
   * @param operand whether it is a well-known program's argument, rather than a redirection
   */
  record File(@Nullable String path, String spelled, boolean writes, boolean operand)
      implements ShellEffect {}
}
