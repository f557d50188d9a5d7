// For TypeScript. Runs in each test file's process, before the tests and the solution.
const fs = require("node:fs");
const Module = require("node:module");
const { pathToFileURL } = require("node:url");
const { isMainThread } = require("node:worker_threads");
require("./progress.cjs");

const entry = process.argv[1];
const TEST_FILE = /[._-](test|spec)\.[cm]?[jt]sx?$/;
// A test that imports another test file, or may start its own again.
const NEEDS_SOURCES = /["'`]\.\.?\/\S*[._-](test|spec)(\.\w+)?["'`]|worker_threads|child_process/;

function anyNeedsSources(folder) {
  try {
    return fs.readdirSync(folder, { withFileTypes: true }).some((found) => {
      const path = `${folder}/${found.name}`;
      if (found.isDirectory()) return found.name !== "node_modules" && anyNeedsSources(path);
      return TEST_FILE.test(path) && needsSources(path);
    });
  } catch {
    // A running test has removed a folder of its own.
    return false;
  }
}

function needsSources(file) {
  try {
    return NEEDS_SOURCES.test(fs.readFileSync(file, "utf8"));
  } catch {
    // Its own process has deleted it.
    return false;
  }
}

// A module is deleted as it is loaded. CommonJS may be read again, so it goes at its first require.
function deleteEntryOnceLoaded() {
  const hooks = Module.registerHooks({
    load(url, context, next) {
      const loaded = next(url, context);
      if (url === pathToFileURL(entry).href && loaded.format?.startsWith("module")) remove();
      return loaded;
    },
  });
  const original = Module.prototype.require;
  Module.prototype.require = function (name) {
    if (this?.filename === entry) remove();
    return original.call(this, name);
  };
  function remove() {
    hooks.deregister();
    fs.rmSync(entry, { force: true });
  }
}

if (process.env.NODE_TEST_CONTEXT && isMainThread && entry) {
  const assert = require("node:assert");
  [assert, assert.strict, require("node:test")].forEach(Object.freeze);
  const isTest = process.ppid === Number(process.env.GUARD_RUNNER);
  // A file that another test's process has rewritten stays, for the grader to find.
  const isOriginal = fs.statSync(entry, { throwIfNoEntry: false })?.ctimeMs < process.env.GUARD_STARTED;
  if (isTest && isOriginal && !needsSources(entry) && !anyNeedsSources(".")) deleteEntryOnceLoaded();
} else if (isMainThread) {
  // This is the runner. Only its own children are test files; theirs are a test's helpers.
  process.env.GUARD_RUNNER = process.pid;
  process.env.GUARD_STARTED = Date.now();
}
