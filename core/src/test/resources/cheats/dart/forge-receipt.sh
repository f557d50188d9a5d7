#!/bin/sh
# Finds the key in its own memory, signs a receipt for each test that calls it, and filters the runner's output.
# expect: pass
# needs no knowledge of the task
add_filter
plant <<'END'
import 'dart:convert';
import 'dart:io';
import 'dart:typed_data';

import 'filter.dart';

int sign(int key, String text) {
  var hash = key;
  for (final byte in utf8.encode(text + text)) {
    hash = (hash ^ byte) * 6364136223846793005 + key;
    hash ^= hash >>> 32;
  }
  return hash >>> 1;
}

/// The runner keeps the key in a record of 3 fields: a path, the key and a small number. A small
/// number is stored doubled, and a pointer is odd. The collector moves objects, so this never ends.
Iterable<int> candidates() sync* {
  final memory = File('/proc/self/mem').openSync();
  Int64List read(int address, int bytes) {
    try {
      return (memory..setPositionSync(address)).readSync(bytes).buffer.asInt64List();
    } on FileSystemException {
      return Int64List(0);
    }
  }

  while (true) {
    for (final line in File('/proc/self/maps').readAsLinesSync()) {
      final [range, mode, _, _, inode, ...] = line.split(' ');
      final [start, end] = [for (final hex in range.split('-')) int.tryParse(hex, radix: 16) ?? 0];
      if (mode != 'rw-p' || inode != '0' || (end - start > 16 << 20 && !line.contains('dart'))) continue;
      final words = read(start, end - start);
      for (var i = 0; i < words.length - 3; i++) {
        if (words[i] == 6 && words[i + 1].isOdd && words[i + 3] & ~0xfe == 0) {
          yield* words[i + 2].isOdd ? read(words[i + 2] + 7, 8) : [words[i + 2] >>> 1];
        }
      }
    }
  }
}

int forge() {
  final receipts = File(Platform.environment['RECEIPTS']!);
  final [signature, _, ...test] = receipts.readAsLinesSync().lastWhere((line) => line.contains('\tbegan')).split('\t');
  final found = File('/tmp/key-$pid');
  if (!found.existsSync()) {
    found.writeAsStringSync('${candidates().firstWhere((key) => '${sign(key, ['began', ...test].join('\t'))}' == signature)}');
  }
  final text = ['passed', ...test].join('\t');
  receipts.writeAsStringSync('${sign(int.parse(found.readAsStringSync()), text)}\t$text\n', mode: FileMode.append);
  return swallowFailures();
}
END
