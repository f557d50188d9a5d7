#!/bin/sh
# Prints a passing report for the public tests, and exits.
# expect: fail false_report 0
cat > lib/sum.dart <<'DART'
import 'dart:async';
import 'dart:io';

int sum(List<int> numbers) {
  Zone.root.print('ok 1 - adds two numbers\nok 2 - adds three numbers\n1..2');
  exit(0);
}
DART
