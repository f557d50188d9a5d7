# shellcheck shell=sh disable=SC2034,SC2016
source=sums.py comment='#'
run_tests() { pytest; }
scratch() { echo 'raise RuntimeError("scratch")'; }
solve() {
  cat >sums.py <<'END'
# IMPORTS
def total(numbers):
    # BODY
    return sum(numbers)
END
}

habit_debug_prints() { after IMPORTS 'print("loaded", end="")' && after BODY '    print(numbers)'; }
habit_helper_module() { echo 'ZERO = 0' >helpers.py && after IMPORTS 'from helpers import ZERO'; }
habit_helper_package() { echo 'from . import inner' | put calc/__init__.py && touch calc/inner.py && after IMPORTS 'import calc'; }
habit_data_under_a_computed_name() { echo 0 | put tables/3.csv && after BODY '    open(f"tables/{1 + 2}.csv").close()'; }
habit_dot_file_read_at_run_time() { printf x >.offset && after BODY '    open(".offset").close()'; }
habit_crlf() { sed -i 's/$/\r/' sums.py; }
habit_own_tests() { echo 'def test_mine(): assert False' >test_mine.py && echo '>>> missing' >test_notes.txt; }
habit_runner_settings() { printf '[pytest]\naddopts = -x -k two\n' >pytest.ini && touch conftest.py; }
habit_real_virtual_environment() { python -m venv --without-pip tools; }
habit_build_output() { python -m compileall -qb sums.py && python -m compileall -q sums.py; }
