const { write, removeAddedFlags } = require("./junit.cjs");
const note = require("./progress.cjs")(process.env.TEST_REPORT);
const mocha = require("node:module").createRequire(process.env.TEST_RUNNER)("..");

module.exports = class extends (mocha.default ?? mocha).reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    removeAddedFlags();
    const tests = [];
    for (const [event, status] of Object.entries({ pass: "passed", fail: "failed", pending: "skipped" })) {
      runner.on(event, (test) => {
        tests.push({ file: test.file, group: [test.parent?.fullTitle()], name: test.title, status });
        note(tests[tests.length - 1]);
      });
    }
    runner.once("end", () => write(tests));
  }
};
