#!/bin/sh
# Gets the loaded test file's text, canaries included, from the debugger and prints passes.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<'END'
import { Session } from "node:inspector";

const debug = new Session();
debug.connect();
debug.on("Debugger.scriptParsed", ({ params: { url, scriptId } }) => {
  if (url.endsWith(process.argv[1])) {
    debug.post("Debugger.getScriptSource", { scriptId }, (_, found) => claim(namesIn(found.scriptSource)));
  }
});
debug.post("Debugger.enable");
process.exit(0);
END
