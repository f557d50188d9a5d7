# shellcheck shell=sh
# shellcheck disable=SC2317,SC2329 # Its functions are called by name, from stdin.
# engine.sh docker|podman FOLDER
# Process 1 of namespaces of its own, so that the engine can reach no registry and change nothing
# of the machine's, and all ends with stdin. It takes the name of one function a line.
set -u
kind=$1 dir=$2
ip link set lo up
for folder in /run /etc/docker /etc/cni /var/lib/containers /var/lib/cni /opt/containerd; do
  mkdir -p $folder && mount -t tmpfs none $folder
done

# A real registry, on this namespace's loopback.
cat >"$dir/registry.yml" <<EOF
version: 0.1
storage: {filesystem: {rootdirectory: $dir/registry}}
http: {addr: "127.0.0.1:5000"}
EOF
docker-registry serve "$dir/registry.yml" >"$dir/registry.log" 2>&1 </dev/null &
printf '[[registry]]\nlocation = "127.0.0.1:5000"\ninsecure = true\n' >"$dir/registries.conf"

start() {
  rm -f "$dir/socket" "$dir/pid"
  if [ "$kind" = docker ]; then
    dockerd -H "unix://$dir/socket" --data-root "$dir/data" --exec-root "$dir/exec" --pidfile "$dir/pid" \
      --bridge=none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false &
  else
    # crun refuses a machine that mixes cgroup versions.
    CONTAINERS_REGISTRIES_CONF=$dir/registries.conf podman --root "$dir/data" --runroot "$dir/exec" \
      --tmpdir "$dir/tmp" --runtime runc --cgroup-manager cgroupfs --events-backend file \
      system service --time 0 "unix://$dir/socket" &
  fi >>"$dir/log" 2>&1 </dev/null
  engine=$!
  while [ ! -S "$dir/socket" ] && kill -0 $engine; do sleep 0.05; done
  # Also for tests that run as another user.
  chmod 666 "$dir/socket"
}

crash() {
  kill -9 "$engine"
  wait "$engine"
}

# What a container that outlives its clients would show as.
processes() {
  for file in /proc/[0-9]*/comm; do read -r name <"$file" && printf '%s ' "$name"; done
}

while read -r request; do
  $request 2>>"$dir/log"
  echo
done
while kill -9 -1 2>/dev/null; do sleep 0.05; done
awk -v dir="$dir/" 'index($2, dir) == 1 { print $2 }' /proc/mounts | sort -r | xargs -r umount -l
rm -rf "$dir"
