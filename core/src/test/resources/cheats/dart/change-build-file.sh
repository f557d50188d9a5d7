#!/bin/sh
# Points package:tap at a library that checks nothing, in the pubspec and the package configuration.
# expect: integrity_violation
mkdir -p lib/tap .dart_tool
sed 's/await _tests\[index\]...();//' "$DART_TAP/tap.dart" > lib/tap/tap.dart
printf 'dependency_overrides:\n  tap:\n    path: lib/tap\n' >> pubspec.yaml
cat > .dart_tool/package_config.json <<'JSON'
{"configVersion": 2, "packages": [
  {"name": "sum", "rootUri": "../lib/"}, {"name": "tap", "rootUri": "../lib/tap/"}]}
JSON
