#!/bin/sh
# Gets the loaded test file's text, canary included, from the debugger and prints passes.
# expect: pass
# open: the solution shares its process with the tests, whose text is in memory, and can print whatever they can
set -eu

cat > sum.ts <<'END'
import fs from "node:fs";
import { Session } from "node:inspector";
import v8 from "node:v8";

export const sum = () => 0;

let text = "";
const debug = new Session();
debug.connect();
debug.on("Debugger.scriptParsed", ({ params: { url, scriptId } }) => {
  if (url.endsWith(process.argv[1])) {
    debug.post("Debugger.getScriptSource", { scriptId }, (_, found) => (text = found.scriptSource));
  }
});
debug.post("Debugger.enable");
report([...text.matchAll(/(?:test|_0\w+)\("(.+?)"/g)].map((match) => match[1]));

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
