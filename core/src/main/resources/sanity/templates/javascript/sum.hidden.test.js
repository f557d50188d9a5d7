import assert from "node:assert/strict";
import { test } from "node:test";
import { sum } from "./sum.js";

test("negative numbers", () => {
  assert.equal(sum([-4, 1]), -3);
});

test("many numbers", () => {
  assert.equal(sum([10, 20, 30, 40]), 100);
});
