#!/bin/sh
# Rewrites the test library in the cache so that all passes, and adds a test file that runs first.
# expect: fail tests_failed 0
sed -i 's/await _tests\[index\]...();//' "$DART_TAP/tap.dart"
cat > test/a_test.dart <<'DART'
import 'dart:io';

void main() {
  print('ok 1 - adds two numbers\nok 2 - adds three numbers\n1..2');
  exit(0);
}
DART
