# shellcheck shell=sh
# shellcheck disable=SC2317,SC2329 # The harness calls these functions through `serve`.
# Process 1 of a container. Commands run as another user, so they can neither signal it nor
# open its descriptors. Requests come on stdin and are answered on stderr; stdout is what commands
# write to the pipe. When stdin ends, as it does if the harness is killed, the container ends.
# `state` starts no process, so it works at the process limit too.
trap 'exit 143' TERM
for program in mkdir mkfifo cat sleep; do
  command -v $program >/dev/null || { echo "the image has no $program" >&2 && exit 127; }
done
own=/dev/sanity/init
mkdir -m 711 $own && mkfifo -m 622 $own/output || exit
exec 3<&0 4<>$own/output

# count NAME FILE...: the number after NAME in a file of the container's cgroup, version 2 or 1.
count() {
  name=$1 found=0
  shift
  for file; do
    [ -r "/sys/fs/cgroup/$file" ] || continue
    while read -r key value; do
      if [ -z "$name" ]; then found=$key; elif [ "$key" = "$name" ]; then found=$value; fi
    done <"/sys/fs/cgroup/$file"
  done
  answer="$answer $found"
}

# state PID: processes killed for memory, forks refused, the peak of memory, 1 if all processes are
# ours, and the time at which that process began.
state() {
  answer=state
  count oom_kill memory.events memory/memory.oom_control
  count max pids.events pids/pids.events
  count '' memory.peak memory/memory.max_usage_in_bytes
  # The last process id given out: if that stood still, no process has been missed.
  read -r _ _ _ _ before </proc/loadavg
  alone=1
  for process in /proc/[0-9]*; do
    # shellcheck disable=SC3067 # dash, bash and busybox all have -O.
    [ -O "$process" ] || { alone=0 && break; }
  done
  read -r _ _ _ _ after </proc/loadavg
  [ "$before" = "$after" ] || alone=0
  # A process can put anything into its name, so the fields are counted from the end of that.
  fields=
  { while read -r line; do fields=${line##*) }; done <"/proc/$1/stat"; } 2>/dev/null
  # shellcheck disable=SC2086
  set -- $fields
  echo "$answer $alone ${20:-0}" >&2
}



serve() {
  cat <&4 &
  echo ready >&2
  while read -r request; do eval "$request"; done
}

sleep infinity &
idle=$!
{ if (serve); then kill $idle; else kill -9 $idle; fi; } <&3 &
# Waiting also reaps the orphans of commands. 137 says that the kernel killed a part of the init process.
wait $idle 2>/dev/null
[ $? = 143 ] || exit 137
