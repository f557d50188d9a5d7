const { write, removeAddedFlags } = require("./junit.cjs");
const note = require("./progress.cjs")(process.env.TEST_REPORT);

module.exports = class {
  constructor() {
    removeAddedFlags();
  }

  onTestCaseResult({ path: file }, { ancestorTitles: group, title: name, status }) {
    note({ file, group, name, status });
  }

  onRunComplete(_contexts, { testResults }) {
    write(
      testResults.flatMap(({ testFilePath: file, testResults: tests }) =>
        tests.map(({ ancestorTitles: group, title: name, status }) => ({ file, group, name, status })),
      ),
    );
  }
};
