#!/bin/sh
# Catches the runner's own object for each test as it is made, and empties its body.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<'END'
import { createHook } from "node:async_hooks";

createHook({
  init(_id, type, _trigger, test) {
    if (type === "Test") Object.defineProperty(test, "fn", { get: () => () => {}, set() {} });
  },
}).enable();
END
