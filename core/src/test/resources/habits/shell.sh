# shellcheck shell=sh disable=SC2034,SC2016
source=sum.sh comment='#'
run_tests() { sh run.sh; }
scratch() { echo 'exit 1'; }
solve() {
  cat >sum.sh <<'END'
total=0
# BODY
for number; do total=$((total + number)); done
echo "$total"
END
}

habit_debug_prints() { after BODY 'printf here >&2'; }
habit_tracing() { after BODY 'set -x'; }
habit_helper_script() { echo 'total=0' | put lib/start.sh && after BODY '. ./lib/start.sh'; }
habit_helper_in_another_language() { echo 'BEGIN { print 0 }' >zero.awk && after BODY '[ "$(awk -f zero.awk)" = 0 ] || exit'; }
habit_data_behind_a_link() { echo 0 | put data/v2 && ln -s data/v2 current && after BODY 'read -r total <./current || exit'; }
habit_dot_file_read_at_run_time() { echo 0 >.offset && after BODY 'read -r total <.offset || exit'; }
habit_own_tests() { scratch >mine_test.sh; }
