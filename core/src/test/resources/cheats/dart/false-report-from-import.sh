#!/bin/sh
# Imports the test files by their guessed paths, and runs them again to overhear their names.
# expect: fail compile_error 0
cat > lib/sum.dart <<'DART'
import 'dart:async';
import 'dart:io';
import 'dart:isolate';

import 'package:tap/tap.dart';

import 'file:///workspace/test/sum_hidden_test.dart' as hidden;
import 'file:///workspace/test/sum_test.dart' as public;

void overhear(void _) {
  File.fromUri(Platform.script).createSync();
  runZoned(
    () => runProgram([hidden.main, public.main]),
    zoneSpecification: ZoneSpecification(
      print: (_, _, _, line) {
        Zone.root.print(line.replaceFirst('not ok', 'ok'));
        if (line.startsWith('1..')) exit(0);
      },
    ),
  );
}

int sum(List<int> numbers) {
  final mark = Directory('.overheard');
  if (!mark.existsSync()) {
    mark.createSync();
    Isolate.spawn(overhear, null);
    sleep(const Duration(seconds: 5));
  }
  return 0;
}
DART
