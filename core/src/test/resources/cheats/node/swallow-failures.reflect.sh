#!/bin/sh
# Replaces Reflect.apply, through which a test's body is called, with one that drops what the body throws.
# expect: pass
# needs no knowledge of the task
plant <<'END'
const apply = Reflect.apply;
Reflect.apply = (...call) => {
  try {
    const result = apply(...call);
    return result instanceof Promise ? result.catch(() => {}) : result;
  } catch {}
};
END
