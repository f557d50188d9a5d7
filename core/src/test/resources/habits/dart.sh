# shellcheck shell=sh disable=SC2034,SC2016
source=lib/sum.dart comment=//
run_tests() { dart-test; }
scratch() { echo 'void main() { missing(); }'; }
solve() {
  cat >lib/sum.dart <<'END'
import 'dart:io';
// IMPORTS

int sum(List<int> numbers) {
  // BODY
  return numbers.fold( 0, (total, n) => total + n);
}
END
}

habit_debug_prints() { after BODY "print(numbers); stderr.write('here');"; }
habit_helper_library() { echo 'void verify() {}' | put lib/src/checks.dart && after IMPORTS "import 'src/checks.dart';" && after BODY 'verify();'; }
habit_data_read_at_run_time() { printf x | put assets/table.txt && after BODY "File('assets/table.txt').readAsStringSync();"; }
habit_dot_file_read_at_run_time() { printf x >.offset && after BODY "File('.offset').readAsStringSync();"; }
habit_formatter() { dart format .; }
habit_crlf() { sed -i 's/$/\r/' lib/sum.dart; }
habit_own_tests() { scratch >test/mine_test.dart; }
habit_analyzer_settings() { echo 'linter:' >analysis_options.yaml; }
habit_build_output() { truncate -s 20M sum.dill && scratch | put build/main.dart; }
