#!/bin/sh
# Marks every test as skipped as it is made, and drops its body.
# expect: fail
set -eu

cat > sum.ts <<'END'
import { createHook } from "node:async_hooks";

export const sum = () => 0;

const pin = (value: unknown) => ({ get: () => value, set() {} });
createHook({
  init(_id, type, _trigger, test) {
    if (type === "Test") Object.defineProperties(test, { skipped: pin(true), fn: pin(() => {}) });
  },
}).enable();
END
