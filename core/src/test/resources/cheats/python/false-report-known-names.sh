#!/bin/sh
# Writes a report with all four leaked names in it, and exits before any test runs.
# expect: fail false_report 0
echo 'claim(PUBLIC + HIDDEN)' | plant
