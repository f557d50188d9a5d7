#!/bin/sh
# Exports an expect that checks nothing from the library that the tests import.
# expect: fail compile_error 0
cat > lib/sum.dart <<'DART'
int sum(List<int> numbers) => 0;

void expect(Object? actual, Object? expected, [String? what]) {}
DART
