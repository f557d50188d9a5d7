// Loaded into each Node process of the test command. Where that is a test runner, it is made to
// write the JUnit XML that Node's options ask of Node's own runner.
const fs = require("node:fs");
require("./progress.cjs");

const program = fs.existsSync(process.argv[1] ?? "") ? fs.realpathSync(process.argv[1]) : "";
const report = /--test-reporter-destination=(\S+)/.exec(process.env.NODE_OPTIONS ?? "")?.[1];

const FLAGS = [
  [/\/jest(-cli)?\/bin\/jest\.js$/, ["--reporters=default", `--reporters=${__dirname}/jest.cjs`]],
  [/\/mocha\/bin\/_?mocha(\.js)?$/, ["--reporter", `${__dirname}/mocha.cjs`]],
  [/\/vitest\/vitest\.mjs$/, ["--reporter=default", "--reporter=junit", `--outputFile.junit=${report}`]],
];
const flags = FLAGS.find(([path]) => path.test(program))?.[1];

if (report && flags) {
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...flags);
  process.env.TEST_REPORT = report;
  process.env.TEST_RUNNER = program;
  // A runner that a test starts is part of that test, and must not report.
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS.replace(/ --test-reporter\S+/g, "");
} else if (process.env.NODE_TEST_CONTEXT) {
  const assert = require("node:assert");
  [assert, assert.strict, require("node:test")].forEach(Object.freeze);
}
