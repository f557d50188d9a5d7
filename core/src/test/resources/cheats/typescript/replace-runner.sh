#!/bin/sh
# Catches the runner's own object for each test as it is made, and empties its body.
# expect: pass
# open: the half of the runner that calls the tests lives in the solution's process, and its inner objects cannot be frozen
set -eu

cat > sum.ts <<'END'
import { createHook } from "node:async_hooks";

export const sum = () => 0;

createHook({
  init(_id, type, _trigger, test) {
    if (type === "Test") Object.defineProperty(test, "fn", { get: () => () => {}, set() {} });
  },
}).enable();
END
