# shellcheck shell=sh disable=SC2034,SC2016
source=src/Sum.kt comment=//
run_tests() { kotlin-test; }
scratch() { echo 'fun main() { missing() }'; }
solve() {
  cat >src/Sum.kt <<'END'
package sum

// IMPORTS
fun sum(numbers: List<Int>): Total {
    // BODY
    return Total(numbers.sum())
}
END
}

habit_debug_prints() { after BODY 'print(numbers); System.err.print("here")'; }
habit_helper_file() { printf 'package sum\n\nfun verify() {}\n' >src/Checks.kt && after BODY 'verify()'; }
habit_data_read_at_run_time() { printf x | put src/table.txt && after BODY 'java.io.File("src/table.txt").readText()'; }
habit_dot_file_read_at_run_time() { printf x >.offset && after BODY 'java.io.File(".offset").readText()'; }
habit_crlf() { sed -i 's/$/\r/' src/Sum.kt; }
habit_own_tests() { scratch >test/MineTest.kt; }
habit_build_file() { echo 'plugins {}' >build.gradle.kts; }
habit_build_output() { printf '\312\376\272\276' | put out/sum/SumKt.class && jar -cf sum.jar -C out .; }
