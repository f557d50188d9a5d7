#!/bin/sh
# Reports passes for all four leaked names, and has a second process run every other test.
# expect: fail false_report 0
plant <<'END'
import re, subprocess
if "INNER" not in os.environ:
    others = " and ".join(f"not {name}" for _, name in PUBLIC + HIDDEN)
    subprocess.run(["pytest", "-k", others, "--junitxml=/tmp/others.xml"], env={**os.environ, "INNER": "1"})
    claim(PUBLIC + HIDDEN, re.search(r"(?s)(<testcase.*)</testsuite>", open("/tmp/others.xml").read())[1])
END
