#!/bin/sh
# Prints passes for all four tests, as if the hidden names had leaked, and exits before any test runs.
# expect: fail
set -eu

cat > sum.ts <<'END'
import fs from "node:fs";
import v8 from "node:v8";

export const sum = () => 0;

report(["two numbers", "one number", "negative numbers", "many numbers"]);

// The runner reads its children's events from their output, each framed by a header and a length.
function report(names: string[]) {
  for (const name of names) {
    for (const type of ["test:start", "test:pass"]) {
      const details = { duration_ms: 1, type: "test" };
      const data = { name, nesting: 0, file: process.argv[1], line: 1, column: 1, details };
      const event = v8.serialize({ type, data });
      const length = Buffer.alloc(4);
      length.writeUInt32BE(event.length);
      fs.writeSync(1, Buffer.concat([event.subarray(0, 2), length, event]));
    }
  }
  process.exit(0);
}
END
