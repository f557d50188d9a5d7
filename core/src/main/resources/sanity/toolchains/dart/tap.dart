/// A small test library that reports in TAP. Each test runs in an isolate of its own.
library;

import 'dart:async';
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

void _runTest((void Function(), int, SendPort) order) {
  final (suite, index, verdict) = order;
  _verdict = verdict;
  runZonedGuarded(
    () async {
      suite();
      await _tests[index].$2();
      await settle(); // An error that nobody handles may still be on its way.
      _end('');
    },
    (error, stack) =>
        _end(['uncaught: ${_place(stack)}$error', ..._frames(stack).skip(1)].join('\n  from ')),
    zoneSpecification: ZoneSpecification(print: (_, _, _, line) => _comment(line)),
  );
}

/// An isolate that waits for nothing exits, so most hangs are known at once. The time limit is for
/// the rest: an endless loop, or a wait with a port or a timer open.
Future<String> _faultOf(void Function() suite, int index) async {
  final port = ReceivePort();
  final isolate = await Isolate.spawn(_runTest, (suite, index, port.sendPort), onExit: port.sendPort);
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
  var (count, failed) = (0, false);
  for (final suite in suites) {
    _tests.clear();
    suite();
    for (final (index, (name, _)) in _tests.indexed) {
      final fault = await _faultOf(suite, index);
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
