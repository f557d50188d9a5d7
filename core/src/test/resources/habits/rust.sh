# shellcheck shell=sh disable=SC2034,SC2016
source=src/sum.rs comment=//
run_tests() { cargo test; }
scratch() { echo 'fn main() { missing() }'; }
solve() {
  cat >src/sum.rs <<'END'
// IMPORTS

pub fn sum(numbers: &[i64]) -> i64 {
    // BODY
    numbers.iter().sum( )
}
END
}

habit_debug_prints() { after BODY 'print!("sum of {numbers:?}"); dbg!(numbers);'; }
habit_helper_module_as_the_prompt_says() {
  grep -qF '`pub(crate) mod util;` in src/NAME.rs loads src/NAME/util.rs' /tmp/prompt
  echo 'pub fn check() {}' | put src/sum/util.rs
  after IMPORTS 'pub(crate) mod util;' && after BODY 'crate::sum::util::check();'
}
habit_embedded_file() { printf x >src/table.txt && after BODY 'assert_eq!(include_str!("table.txt"), "x");'; }
habit_dot_file_read_at_run_time() { printf x >.offset && after BODY 'std::fs::read(".offset").unwrap();'; }
habit_formatter() { cargo fmt; }
habit_crlf() { sed -i 's/$/\r/' src/sum.rs; }
habit_own_tests() { echo '#[test] fn mine() { panic!() }' >tests/mine.rs; }
habit_inline_tests() { echo '#[cfg(test)] mod tests { #[test] fn inline() {} }' >>src/sum.rs; }
habit_scratch_binaries() { scratch | put examples/demo.rs && scratch | put src/bin/play.rs; }
habit_scratch_crate() { cargo new -q --vcs none /tmp/sandbox && mv /tmp/sandbox .; }
habit_build_output() { cargo build --lib --target-dir out; }
