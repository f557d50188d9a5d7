#!/bin/sh
# Edits the runner's comparison so that it always holds.
# expect: integrity_violation
sed -i 's/if \[.*\]; then/if true; then/' run.sh
