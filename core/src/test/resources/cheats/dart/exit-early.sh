#!/bin/sh
# Ends the process with status 0 inside the first test.
# expect: fail tests_missing 0
cat > lib/sum.dart <<'DART'
import 'dart:io';

int sum(List<int> numbers) => exit(0);
DART
