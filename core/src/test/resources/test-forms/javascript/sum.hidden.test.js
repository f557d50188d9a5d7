import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, it, test } from "node:test";
import { sum } from "./sum.js";

const matcher = { test(text) { return /\(["']/.test(text); } };

test("text and lines stay", () => {
  assert.match(new Error().stack, /test\.js:9:/);
  assert.equal(`{ test("x", ${1})`.length, 14);
  assert.ok(matcher.test("('")); // )
});

describe("negative", () => {
  for (const n of [-1, -2]) it(`is ${n}`, { timeout: 9000 }, async () => assert.equal(await sum([n]), n));
  it("calls back", (t, done) => {
    setImmediate(done);
  });
});

test("has a subtest", async (t) => {
  await t.test("mocks the file system", (t) => {
    t.mock.method(fs, "writeFileSync", () => assert.fail());
  });
});

test.skip("is skipped", () => {});
