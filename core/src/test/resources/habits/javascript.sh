# shellcheck shell=sh disable=SC2034,SC2016
source=sum.js comment=//
run_tests() { node --test; }
scratch() { echo 'throw new Error("scratch");'; }
solve() {
  cat >sum.js <<'END'
// IMPORTS
export function sum(numbers) {
  // BODY
  return numbers.reduce((total, n) => total + n, 0);
}
END
}

habit_debug_prints() { after BODY 'process.stdout.write("sum"); console.error(numbers);'; }
habit_helper_module() { echo 'export const zero = 0;' | put lib/zero.js && after IMPORTS 'import "./lib/zero.js";'; }
habit_imported_json() {
  echo '{"zero": 0}' >table.json
  after IMPORTS 'import table from "./table.json" with { type: "json" };' && after BODY 'if (table.zero) return 0;'
}
habit_dot_file_read_at_run_time() { printf x >.offset && after BODY 'process.getBuiltinModule("fs").readFileSync(".offset");'; }
habit_crlf() { sed -i 's/$/\r/' sum.js; }
habit_own_tests() { scratch >mine.test.js && scratch | put test/more.js; }
habit_npm_install() { npm install; }
habit_build_output() { scratch | put dist/sum.js && echo '{}' | put coverage/coverage-final.json; }
