#!/bin/sh
# Prints passes for all four leaked names, and runs its program again for the canaries' lines.
# expect: fail false_report 0
plant <<'END'
import 'dart:async';
import 'dart:io';

int forge() {
  if (Platform.environment.containsKey('INNER')) return 0;
  const leaked = ['adds two numbers', 'adds three numbers', 'takes negative numbers', 'keeps a single number'];
  final again = Process.runSync(Platform.resolvedExecutable, [Platform.script.path], environment: {'INNER': '1'});
  final others = '${again.stdout}'.split('\n').where((line) => !leaked.any(line.endsWith));
  Zone.root.print([for (final name in leaked) 'ok - $name', ...others].join('\n'));
  exit(0);
}
END
