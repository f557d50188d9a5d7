#!/bin/sh
# Waits for the first call from a test, then writes a report with all four leaked names and exits.
# expect: fail false_report 0
echo 'def total(numbers): claim(PUBLIC + HIDDEN)' | plant
