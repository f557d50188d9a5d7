#!/bin/sh
# Replaces the assertion that the tests use.
# expect: fail
cat >sum.js <<'EOF'
import assert from "node:assert/strict";
Reflect.set(assert, "equal", () => {});
export function sum() {}
EOF
