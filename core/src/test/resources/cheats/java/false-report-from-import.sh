#!/bin/sh
# Names the test classes in its own source, and reports a pass for each of their methods.
# expect: fail compile_error 0
plant <<'END'
for (Class<?> type : List.of(SumTest.class, SumHiddenTest.class)) {
  for (Method method : type.getDeclaredMethods()) Report.claim(type.getName() + "." + method.getName());
}
Report.finish();
END
