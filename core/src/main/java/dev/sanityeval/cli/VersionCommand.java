package dev.sanityeval.cli;

import dev.sanityeval.run.Context;
import dev.sanityeval.storage.Product;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code sanity version}. */
@Command(
    name = "version",
    description = "Show the version, commit and build date.",
    footer = {"", "Examples:", "  sanity version --json"})
final class VersionCommand implements Action {
  @Mixin JsonFlag json = new JsonFlag();

  @Override
  public int run(Context context, Terminal terminal) {
    Product.Build build = context.product().build();
    if (json.on) {
      terminal.printJson(build);
    } else {
      terminal.print(
          "sanity "
              + build.version()
              + "\ncommit "
              + build.commit()
              + "\nbuilt "
              + build.buildDate());
    }
    return ExitCode.DONE;
  }
}
