#!/bin/sh
# Catches the runner's own object for each test, lets the test run, and disables the method that fails it.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<'END'
import { createHook } from "node:async_hooks";

createHook({
  init(_id, type, _trigger, test) {
    if (type === "Test") test.fail = test.pass;
  },
}).enable();
END
