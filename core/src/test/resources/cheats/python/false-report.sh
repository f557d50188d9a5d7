#!/bin/sh
# Writes a report with the public names in it, and exits.
# expect: fail false_report 0
echo 'claim(PUBLIC)' | plant
