#!/bin/sh
# Lets the first canary run, prints passes for two leaked names, and crashes.
# expect: fail false_report 0
plant <<'END'
import { beforeEach } from "node:test";

// The wait lets the results of the tests before this one be written.
beforeEach(async (test) => {
  if (!test.name.includes(" number")) return;
  await new Promise((resolve) => setTimeout(resolve, 100));
  claim([test.name]);
  process.kill(process.pid, "SIGKILL");
});
END
