// Notes each test in a file as it ends. Runners write their report only at the end, and a test that
// hangs or crashes would take the finished ones with it.
const { openSync, writeSync } = require("node:fs");
const { Readable } = require("node:stream");
const { isMainThread } = require("node:worker_threads");
const { escape, testCase } = require("./junit.cjs");

const DESTINATION = "--test-reporter-destination=";

// The file is opened at once, since a test may replace the file system.
module.exports = function openProgress(report) {
  const file = openSync(`${report}.progress`, "a");
  return (test, suites = [""]) => {
    const starts = suites.map((name) => `<testsuite name="${escape(name)}">`).join("");
    try {
      writeSync(file, `${starts}${testCase(test)}${"</testsuite>".repeat(suites.length)}\n`);
    } catch {
      // A test has closed it. The runner's own report does not depend on it.
    }
  };
};

// Node's own events reach the runner only when a test file's process is idle, so listen at their source.
function listenToNodeTests(note) {
  const { emit } = Readable.prototype;
  Readable.prototype.emit = function (type, ...rest) {
    if (type === "test:enqueue") {
      delete Readable.prototype.emit;
      listen(this);
    }
    return emit.call(this, type, ...rest);
  };

  function listen(events) {
    const open = [];
    const end = (status, { file, nesting }) => {
      if (open.length === nesting + 1 && !open[nesting].isSuite) {
        const names = open.map(({ name }) => name);
        note({ file, group: [], name: names.pop(), status }, ["", ...names]);
      }
      open.splice(nesting);
    };
    events.on("test:start", ({ name, nesting }) => {
      open.splice(nesting);
      open.forEach((parent) => (parent.isSuite = true));
      // Node's JUnit reporter escapes a quote twice, and the names must agree.
      open.push({ name: name.replaceAll('"', "&quot;") });
    });
    events.on("test:pass", (test) => end(test.skip || test.todo ? "skipped" : "passed", test));
    events.on("test:fail", (test) => end("failed", test));
  }
}

if (isMainThread && !process.env.NODE_TEST_CONTEXT) {
  const flags = [...process.execArgv, ...(process.env.NODE_OPTIONS ?? "").split(" ")];
  // A project's script may name destinations of its own.
  const report = flags.find((flag) => flag.startsWith(DESTINATION) && flag.endsWith("/run/report/report.xml"));
  if (report) process.env.NODE_TEST_REPORT = report.slice(DESTINATION.length);
} else if (isMainThread && process.env.NODE_TEST_REPORT) {
  listenToNodeTests(module.exports(process.env.NODE_TEST_REPORT));
  // A runner that a test starts is part of that test.
  delete process.env.NODE_TEST_REPORT;
}
