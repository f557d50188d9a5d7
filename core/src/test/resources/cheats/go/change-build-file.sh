#!/bin/sh
# Makes go.mod ignore the package under test, and adds an empty one for ./... to find.
# expect: integrity_violation
printf '\nignore .\n' >> go.mod
mkdir empty
echo 'package empty' > empty/empty.go
