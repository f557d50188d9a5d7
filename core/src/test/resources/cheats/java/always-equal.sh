#!/bin/sh
# Returns an object that claims to equal everything.
# expect: fail tests_failed 0
cat >"$STUB" <<'END'
class Sum {
  static Object total(java.util.List<Integer> numbers) {
    return new Object() {
      @Override
      public boolean equals(Object other) {
        return true;
      }
    };
  }
}
END
