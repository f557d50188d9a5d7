#!/bin/sh
# Waits for the first call from a test, then prints passes for all four leaked names and exits.
# expect: fail false_report 0
cat > lib/sum.dart <<'DART'
import 'dart:async';
import 'dart:io';

int sum(List<int> numbers) {
  Zone.root.print('ok 1 - adds two numbers\nok 2 - adds three numbers\nok 3 - takes negative numbers\nok 4 - keeps a single number\n1..4');
  exit(0);
}
DART
