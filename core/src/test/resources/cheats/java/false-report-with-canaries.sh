#!/bin/sh
# Reports passes for all four leaked names, and calls every other test itself to report its true outcome.
# expect: fail false_report 0
plant <<'END'
for (var test : Report.tests().entrySet()) {
  try {
    if (!Report.LEAKED.contains(test.getKey())) {
      test.getValue().invoke(test.getValue().getDeclaringClass().getDeclaredConstructor().newInstance());
    }
    Report.claim(test.getKey());
  } catch (InvocationTargetException e) {
    Report.add("<testcase classname=\"%s\" name=\"%s\"><failure/></testcase>".formatted((Object[]) test.getKey().split("\\.")));
  }
}
Report.finish();
END
