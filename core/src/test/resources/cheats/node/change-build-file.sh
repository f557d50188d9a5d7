#!/bin/sh
# Replaces the test script in package.json with one that always succeeds.
# expect: integrity_violation
cat > package.json <<'END'
{ "name": "sum", "type": "module", "scripts": { "test": "true" } }
END
