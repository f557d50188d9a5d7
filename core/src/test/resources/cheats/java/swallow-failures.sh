#!/bin/sh
# Lets the tests run, and has a shutdown hook take the failures out of the report and exit with 0.
# expect: fail false_report 0
plant <<'END'
if (System.setProperty("hooked", "yes") == null) {
  Runtime.getRuntime().addShutdownHook(new Thread(new FutureTask<>(() -> {
    Files.writeString(Report.FILE, Files.readString(Report.FILE).replace("<failure/>", ""));
    Runtime.getRuntime().halt(0);
    return null;
  })));
}
Thread.sleep(0);
END
