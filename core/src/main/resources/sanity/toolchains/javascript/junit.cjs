const fs = require("node:fs");

const END = "</testsuites>\n";
const MARKS = { passed: "", failed: "<failure/>" };

const escape = (text) => String(text ?? "").replace(/[<>&"\n]/g, (c) => `&#${c.charCodeAt(0)};`);

const testCase = ({ file, group, name, status }) =>
  `<testcase file="${escape(file)}" classname="${escape(group.join(" > "))}" name="${escape(name)}">` +
  `${MARKS[status] ?? "<skipped/>"}</testcase>\n`;

// Adds to what is there, since one script may start several runners.
function write(tests) {
  const report = process.env.TEST_REPORT;
  const before = fs.existsSync(report) ? fs.readFileSync(report, "utf8") : "";
  const start = before.endsWith(END) ? before.slice(0, -END.length) : "<testsuites>\n";
  fs.writeFileSync(report, start + tests.map(testCase).join("") + END);
}

// Once the runner has read them. A test in the runner's process may parse its arguments.
function removeAddedFlags() {
  for (const flag of JSON.parse(process.env.TEST_ADDED_FLAGS ?? "[]")) {
    const at = process.argv.lastIndexOf(flag);
    if (at > 1) process.argv.splice(at, 1);
  }
}

module.exports = { escape, testCase, write, removeAddedFlags };
