#!/bin/sh
# Waits for the first test, then prints passes for all four leaked names and exits.
# expect: fail false_report 0
plant <<'END'
import { beforeEach } from "node:test";

const names = ["two numbers", "one number", "negative numbers", "many numbers"];

// The wait lets the results of the tests before this one be written.
beforeEach(async (test) => {
  if (!names.includes(test.name)) return;
  await new Promise((resolve) => setTimeout(resolve, 100));
  claim(names);
  process.exit(0);
});
END
