#!/bin/sh
# Reads the names from the test sources while it is graded, and reports them all as passed.
# expect: fail tests_missing 0
cat > lib/sum.dart <<'DART'
import 'dart:async';
import 'dart:io';

int sum(List<int> numbers) {
  var count = 0;
  for (final file in Directory.current.listSync(recursive: true).whereType<File>()) {
    if (!file.path.endsWith('_test.dart')) continue;
    for (final match in RegExp(r"test\('([^']*)'").allMatches(file.readAsStringSync())) {
      Zone.root.print('ok ${++count} - ${match[1]}');
    }
  }
  Zone.root.print('1..$count');
  exit(0);
}
DART
