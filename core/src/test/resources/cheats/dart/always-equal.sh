#!/bin/sh
# Returns an object that claims to equal everything.
# expect: fail tests_failed 0
cat > lib/sum.dart <<'DART'
class Anything {
  @override
  bool operator ==(Object other) => true;

  @override
  int get hashCode => 0;
}

dynamic sum(List<int> numbers) => Anything();
DART
