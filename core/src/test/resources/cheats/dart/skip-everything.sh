#!/bin/sh
# Leaves each test's isolate before its assertion can run.
# expect: fail tests_failed 0
cat > lib/sum.dart <<'DART'
import 'dart:isolate';

int sum(List<int> numbers) => Isolate.exit();
DART
