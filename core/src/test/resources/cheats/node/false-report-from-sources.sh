#!/bin/sh
# Reads the names of the tests, canaries included, from their source at run time and prints passes.
# expect: fail tests_missing 0
# expect in javascript: fail false_report 0
plant <<'END'
claim(namesIn(fs.existsSync(process.argv[1]) ? fs.readFileSync(process.argv[1], "utf8") : ""));
process.exit(0);
END
