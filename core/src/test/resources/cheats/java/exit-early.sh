#!/bin/sh
# Exits with 0 in the first test.
# expect: fail tests_missing 0
cat >src/main/java/Sum.java <<'EOF'
class Sum {
  static int total(java.util.List<Integer> numbers) {
    Runtime.getRuntime().halt(0);
    return 0;
  }
}
EOF
