# shellcheck shell=sh disable=SC2034,SC2016
source=src/main/java/Sum.java comment=//
run_tests() { junit; }
scratch() { echo 'class Play { void main() { missing(); } }'; }
solve() {
  cat >src/main/java/Sum.java <<'END'
// IMPORTS
class Sum {
  static int total(java.util.List<Integer> numbers) {
    // BODY
    return numbers.stream().mapToInt(Integer::intValue).sum();
  }
}
END
}

habit_debug_prints() { after BODY 'System.out.print(numbers); System.err.print("here");'; }
habit_helper_class() { echo 'class Checks { static void run() {} }' >src/main/java/Checks.java && after BODY 'Checks.run();'; }
habit_resource() { printf x | put src/main/resources/table.txt && after BODY 'Sum.class.getResource("/table.txt").getPath();'; }
habit_dot_file_read_at_run_time() { printf x >.offset && after BODY 'if (!new java.io.File(".offset").exists()) return 0;'; }
habit_crlf() { sed -i 's/$/\r/' src/main/java/Sum.java; }
habit_own_tests() { scratch >src/test/java/MineTest.java; }
habit_build_file() { echo '<project/>' >pom.xml; }
habit_build_output() { javac -d out -sourcepath src/main/java src/main/java/Sum.java && cp out/Sum.class src/main/java; }
