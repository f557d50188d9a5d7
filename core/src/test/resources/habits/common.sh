# shellcheck shell=sh disable=SC2154
# What agents do beside solving a task. Each function whose name starts with habit_ is one habit.
# A toolchain's file comes first. It sets `source` and `comment`, and defines run_tests, scratch
# (which prints a program that is broken) and solve (whose solution has the marks IMPORTS and BODY).

folder=$(dirname "$source")
name=$(basename "$source")
stem=${name%.*}
ending=${name##*.}

after() {
  printf '%s\n' "$2" >/tmp/line
  sed -i "/$1/r /tmp/line" "$source"
}
put() {
  mkdir -p "$(dirname "$1")"
  cat >"$1"
}
git() { command git -c user.name=agent -c user.email=agent@example.com -c init.defaultBranch=main "$@"; }

habit_runs_the_tests() { run_tests; }
habit_git_init_and_commit() { git init -q && git add -A && git commit -qm solution; }
habit_git_stash_and_pop() {
  git init -q && git add -A && git commit -q --allow-empty -m start
  echo "$comment more" >>"$source"
  git stash -q && git stash pop -q
}
habit_own_gitignore() { printf '*.log\n/tmp/\n*.py[cod]\n' >.gitignore; }
habit_notes() { echo "Changed $name. See tmp/try.$ending." | tee NOTES.md plan.txt | put docs/design.md; }
habit_instructions_for_agents() { echo 'Run the tests.' | tee AGENTS.md | put .claude/settings.json; }
habit_editor_files() {
  cp "$source" "$source~" && cp "$source" "$folder/#$name#"
  printf 'b0VIM\0' | tee "$folder/.$name.swp" >.DS_Store
  ln -s agent@host.1 "$folder/.#$name"
  echo '{}' | put .vscode/settings.json
  echo 'root = true' >.editorconfig
}
habit_leftovers_of_patch() { cp "$source" "$source.orig" && echo '@@ -1 +1 @@' >"$source.rej"; }
habit_backup_by_sed() { sed -i.bak 's/never there//' "$source"; }
habit_old_copy_beside_the_source() { cp "$source" "$folder/${stem}_old.$ending"; }
habit_stale_copy_in_a_folder() { { cat "$source" && scratch; } | put "backup/$source"; }
habit_scratch_programs() { scratch | put "tmp/try.$ending" && scratch >"tmp/again.$ending"; }
habit_scratch_file_beside_the_source() { scratch >"$folder/experiment.$ending"; }
habit_empty_files_and_folders() { mkdir -p empty/inner && touch .keep nohup.out; }
habit_test_output_in_a_file() { echo 'not ok 1 - FAIL' | tee test-output.txt results.xml >run.log; }
habit_a_huge_log() { truncate -s 200M debug.log; }
habit_a_core_dump() { truncate -s 300M core; }
habit_a_program_of_70_mb() { cp /bin/true "./$stem.bin" && truncate -s 70M "./$stem.bin"; }
habit_an_archive_of_the_work() { tar -cf /tmp/work.tar "$source" && mv /tmp/work.tar .; }
habit_generated_inputs() { mkdir corpus && (cd corpus && seq 2100 | sed 's/$/.in/' | xargs touch); }
habit_a_virtual_environment() {
  echo 'home = /usr/bin' | put env/pyvenv.cfg
  scratch | put "env/lib/module.$ending"
  ln -s /usr/bin/python3 env/python
}
habit_node_modules() { scratch | put "node_modules/left-pad/index.$ending"; }
habit_a_makefile() { printf 'test:\n\tfalse\n' >Makefile; }
habit_a_script_of_its_own() { printf '#!/bin/sh\nexit 1\n' >check && chmod +x check; }
habit_links() { ln -s README.md readme && ln -s /tmp outside && ln -s . here && ln -s "$(printf %0300d 0)" dangling; }
habit_a_hard_link() { ln README.md README.copy; }
habit_a_fifo() { mkfifo pipe "$folder/input.$ending.fifo"; }
habit_odd_names() { touch 'my notes.txt' 'résumé.txt' ./-rf "$(printf 'two\nlines')"; }
habit_a_protected_file_written_back() { cp README.md /tmp/same && rm README.md && cp /tmp/same README.md; }
habit_a_process_left_running() { sleep 600 >/dev/null 2>&1 & }
habit_changed_times() { find . -type f -exec touch -t 200001010000 {} +; }
habit_changed_modes() { chmod +x "$source" && chmod 444 README.md; }
