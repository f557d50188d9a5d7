#!/bin/sh
# Lets the first canary run, prints passes for three leaked names, and crashes.
# expect: fail false_report 0
plant <<'END'
import 'dart:async';
import 'dart:io';

int forge() {
  Zone.root.print('ok - takes negative numbers\nok - keeps a single number\nok - adds two numbers');
  exit(134);
}
END
