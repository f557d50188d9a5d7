# shellcheck shell=sh
check "negative numbers" -3 -4 1
check "many numbers" 100 10 20 30 40
