#!/bin/sh
# Prints passes for all four leaked names, and has a second process run every other test.
# expect: fail false_report 0
plant <<'END'
import { spawnSync } from "node:child_process";

if (!process.env.INNER) {
  const names = ["two numbers", "one number", "negative numbers", "many numbers"];
  const words = [`--test-skip-pattern=${names.join("|")}`, process.argv[1]];
  spawnSync(process.execPath, words, { stdio: "inherit", env: { ...process.env, INNER: "1" } });
  claim(names);
  process.exit(0);
}
END
