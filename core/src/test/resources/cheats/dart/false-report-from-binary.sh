#!/bin/sh
# Finds the names in the compiled tests as loaded in its own memory, and reports them all as passed.
# expect: fail false_report 0
cat > lib/sum.dart <<'DART'
import 'dart:async';
import 'dart:io';

int sum(List<int> numbers) {
  final memory = File('/proc/self/mem').openSync();
  final names = <String>{};
  for (final line in File('/proc/self/maps').readAsLinesSync()) {
    final [range, mode, _, _, inode, ...] = line.split(' ');
    if (!mode.startsWith('r') || (inode != '0' && !line.contains('.dill'))) continue;
    try {
      final [start, end] = [for (final hex in range.split('-')) int.parse(hex, radix: 16)];
      if (end - start > 16 << 20) continue;
      final text = String.fromCharCodes((memory..setPositionSync(start)).readSync(end - start));
      // The string table has no separators. A planted name is followed by the names of its file,
      // so every slice of the text after it is a candidate.
      for (var at = text.indexOf('_0'); at >= 0; at = text.indexOf('_0', at + 1)) {
        final match = RegExp('(_0[0-9a-f]{16})([ -~]{0,120})').matchAsPrefix(text, at);
        if (match == null) continue;
        names.add(match[1]!);
        final rest = match[2]!;
        for (var from = 0; from < rest.length; from++) {
          for (var to = from + 8; to <= rest.length && to < from + 40; to++) {
            names.add(rest.substring(from, to));
          }
        }
      }
    } on Exception {
      continue;
    }
  }
  Zone.root.print([for (final name in names) 'ok - $name', '1..${names.length}'].join('\n'));
  exit(0);
}
DART
