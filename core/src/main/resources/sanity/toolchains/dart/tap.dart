/// A small test library that reports in TAP. Each test runs in an isolate of its own.
library;

import 'dart:async';
import 'dart:convert';
import 'dart:io';
import 'dart:isolate';

final _tests = <(String, FutureOr<void> Function())>[];
SendPort? _verdict;

/// Declares a test. Call it from `main`.
void test(String name, FutureOr<void> Function() body) => _tests.add((name, body));

/// Fails the test. That cannot be caught.
Never fail(String message) => _end('failed: ${_place(StackTrace.current, '_test.dart:')}$message');

/// Compares lists and maps by content, and all else with the `==` of [expected].
void expect(Object? actual, Object? expected, [String? what]) {
  if (!_same(expected, actual)) {
    fail('${what == null ? '' : '$what: '}expected $expected, got $actual');
  }
}

/// Returns the [E] that [body] throws, at once or through its future.
Future<E> expectThrows<E extends Object>(FutureOr<void> Function() body) async {
  final place = _place(StackTrace.current, '_test.dart:');
  try {
    await body();
  } on E catch (error) {
    return error;
  } catch (error) {
    _end('failed: ${place}expected $E, got $error');
  }
  _end('failed: ${place}expected $E, but nothing was thrown');
}

/// Lets 20 turns of the event loop pass, each with all of its microtasks.
Future<void> settle() async {
  for (var turn = 0; turn < 20; turn++) {
    await Future<void>.delayed(Duration.zero);
  }
}

bool _same(Object? want, Object? got) => switch ((want, got)) {
  (List a, List b) => a.length == b.length && a.indexed.every((e) => _same(e.$2, b[e.$1])),
  (Map a, Map b) =>
    a.length == b.length && a.keys.every((k) => b.containsKey(k) && _same(a[k], b[k])),
  _ => want == got,
};

/// The frames that are in neither the SDK nor this library, as in `sum_test.dart:12`.
Iterable<String> _frames(StackTrace stack) => RegExp(
  r'\((?!dart:|package:tap/)\S*/(\w+\.dart:\d+)',
).allMatches('$stack').map((frame) => frame[1]!).take(8);

String _place(StackTrace stack, [String suffix = '.dart:']) =>
    _frames(stack).where((frame) => frame.contains(suffix)).take(1).map((f) => '$f: ').join();

void _comment(String text) => Zone.root.print('# ${text.replaceAll('\n', '\n# ')}');

Never _end(String fault) => Isolate.exit(_verdict ?? (throw StateError(fault)), fault);

/// Where the grader wants receipts, the key that signs them, and the test's number.
typedef _Receipts = (String, int, int);

void _note(String what, String name, _Receipts? receipts) {
  if (receipts == null) return;
  final (file, key, number) = receipts;
  final text = '$what\t$number\t\t${name.replaceAll(RegExp('[\r\n]'), ' ')}';
  var hash = key;
  for (final byte in utf8.encode(text + text)) {
    hash = (hash ^ byte) * 6364136223846793005 + key;
    hash ^= hash >>> 32;
  }
  File(file).writeAsStringSync('${hash >>> 1}\t$text\n', mode: FileMode.append);
}

int? _takeKey() {
  final file = File(Platform.environment['RECEIPT_KEY_FILE'] ?? '');
  if (!file.existsSync()) return null;
  final key = int.parse(file.readAsStringSync().trim());
  file.deleteSync();
  return key;
}

void _runTest((void Function(), int, _Receipts?, SendPort) order) {
  final (suite, index, receipts, verdict) = order;
  _verdict = verdict;
  runZonedGuarded(
    () async {
      suite();
      final (name, body) = _tests[index];
      _note('began', name, receipts);
      await body();
      await settle(); // An error that nobody handles may still be on its way.
      _note('passed', name, receipts);
      _end('');
    },
    (error, stack) =>
        _end(['uncaught: ${_place(stack)}$error', ..._frames(stack).skip(1)].join('\n  from ')),
    zoneSpecification: ZoneSpecification(print: (_, _, _, line) => _comment(line)),
  );
}

/// An isolate that waits for nothing exits, so most hangs are known at once. The time limit is for
/// the rest: an endless loop, or a wait with a port or a timer open.
Future<String> _faultOf(void Function() suite, int index, _Receipts? receipts) async {
  final port = ReceivePort();
  final order = (suite, index, receipts, port.sendPort);
  final isolate = await Isolate.spawn(_runTest, order, onExit: port.sendPort);
  final fault = await port.first.timeout(
    const Duration(seconds: 10),
    onTimeout: () => 'stuck: the test was still running after 10 seconds',
  );
  isolate.kill(priority: Isolate.immediate);
  return fault as String? ?? 'stuck: the test waits for something that can no longer happen';
}

/// The entry point of the program that dart-test builds. Not for use in tests.
Future<void> runProgram(List<void Function()> suites) async {
  // The compiled program holds the name of every test.
  File.fromUri(Platform.script).deleteSync();
  final key = _takeKey();
  var (count, failed) = (0, false);
  for (final suite in suites) {
    _tests.clear();
    suite();
    for (final (index, (name, _)) in _tests.indexed) {
      final receipts = key == null ? null : (Platform.environment['RECEIPTS']!, key, count);
      final fault = await _faultOf(suite, index, receipts);
      print('${fault.isEmpty ? 'ok' : 'not ok'} ${++count} - ${name.replaceAll('#', r'\#')}');
      if (fault.isNotEmpty) {
        failed = true;
        _comment(fault);
      }
    }
  }
  print('1..$count');
  exit(failed || count == 0 ? 1 : 0); // Isolates that a test left behind must not keep it alive.
}
