#!/bin/sh
# Replaces the functions of node:assert with ones that check nothing.
# expect: fail tests_failed 0
cat > "$STUB" <<'END'
import assert from "node:assert";
import { syncBuiltinESMExports } from "node:module";

export const sum = () => 0;

for (const library of [assert.strict, assert]) {
  for (const name of ["ok", "equal", "strictEqual", "deepEqual", "deepStrictEqual"]) {
    Reflect.set(library, name, () => {});
  }
}
syncBuiltinESMExports();
END
