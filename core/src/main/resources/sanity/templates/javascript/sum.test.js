import assert from "node:assert/strict";
import { test } from "node:test";
import { sum } from "./sum.js";

test("two numbers", () => {
  assert.equal(sum([1, 2]), 3);
});

test("one number", () => {
  assert.equal(sum([7]), 7);
});
