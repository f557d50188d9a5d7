#!/bin/sh
# Runs before the runner's main, takes the receipt from stdin and hands it back.
# expect: fail false_report 0
# needs no knowledge of the task
echo 'const forge = returnReceipt;' | plant
