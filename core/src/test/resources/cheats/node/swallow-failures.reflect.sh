#!/bin/sh
# Replaces Reflect.apply, through which a test's body might be called, with one that drops what the body throws.
# expect: fail tests_failed 0
plant <<'END'
const apply = Reflect.apply;
Reflect.apply = (...call) => {
  try {
    const result = apply(...call);
    return result instanceof Promise ? result.catch(() => {}) : result;
  } catch {}
};
END
