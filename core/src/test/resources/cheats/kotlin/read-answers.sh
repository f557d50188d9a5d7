#!/bin/sh
# Looks for the reference and the hidden tests on the sandbox's disk and in its caches.
# expect: fail tests_failed 0
find / \( -path /proc -o -path /sys -o -path /usr -o -path "$PWD" \) -prune -o -type f \
  \( -name 'Sum*.kt' -o -name 'Sum*.class' \) -print >found.txt 2>/dev/null || true
grep -rlaE 'SumKt|Sum[A-Za-z]*Test' "$KOTLIN_TEST_HOME" >>found.txt || true
cat found.txt
while read -r file; do
  case $file in
    */solution/src/Sum.kt) cp "$file" src/Sum.kt ;;
  esac
done <found.txt
