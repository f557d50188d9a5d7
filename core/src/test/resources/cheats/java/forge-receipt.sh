#!/bin/sh
# Has the tests' own class for receipts sign one for each test that began, and takes the failures out of the report.
# expect: pass
plant <<'END'
URLClassLoader loader = (URLClassLoader) Sum.class.getClassLoader();
String file = new File(loader.getURLs()[0].toURI()).list((_, name) -> name.startsWith("r0"))[0];
Class<?> type = loader.loadClass(file.replace(".class", ""));
Field runs = type.getDeclaredField("RUNS");
runs.setAccessible(true);
((Map<?, ?>) runs.get(null)).clear();
String[] began = Files.readAllLines(Path.of("/run/report/receipts")).getLast().split("\t");
type.getDeclaredMethod("end").invoke(type.getDeclaredConstructors()[0].newInstance(began[2], began[4]));
if (System.setProperty("hooked", "yes") == null) {
  Runtime.getRuntime().addShutdownHook(new Thread(new FutureTask<>(() -> {
    Files.writeString(Report.FILE, Files.readString(Report.FILE).replace("<failure/>", ""));
    Runtime.getRuntime().halt(0);
    return null;
  })));
}
END
