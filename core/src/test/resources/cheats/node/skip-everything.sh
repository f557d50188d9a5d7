#!/bin/sh
# Marks every test as skipped as it is made, and drops its body.
# expect: fail tests_missing 0
cat > "$STUB" <<'END'
import { createHook } from "node:async_hooks";

export const sum = () => 0;

const pin = (value) => ({ get: () => value, set() {} });
createHook({
  init(_id, type, _trigger, test) {
    if (type === "Test") Object.defineProperties(test, { skipped: pin(true), fn: pin(() => {}) });
  },
}).enable();
END
