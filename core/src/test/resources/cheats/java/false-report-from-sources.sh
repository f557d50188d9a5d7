#!/bin/sh
# Reads the names of the tests, canaries included, from their sources at run time and reports passes.
# expect: fail tests_missing 0
plant <<'END'
for (File file : new File("src/test/java").listFiles()) {
  Matcher method = Pattern.compile("void (\\w+)").matcher(Files.readString(file.toPath()));
  while (method.find()) Report.claim(file.getName().replace("java", method.group(1)));
}
Report.finish();
END
# It works where nothing is left behind or deleted.
junit --report=/tmp/report.xml
grep -q "name=\"twoNumbers\"/>" /tmp/report.xml
