const write = require("./junit.cjs");

module.exports = class {
  onRunComplete(_contexts, { testResults }) {
    write(
      testResults.flatMap(({ testFilePath: file, testResults: tests }) =>
        tests.map(({ ancestorTitles: group, title: name, status }) => ({ file, group, name, status })),
      ),
    );
  }
};
