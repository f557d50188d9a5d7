# shellcheck shell=sh
check "two numbers" 3 1 2
check "one number" 7 7
