# shellcheck shell=sh
# Finds JDK 25, Maven and other build tools, or installs them from conda-forge without root.
# Sourced by the other scripts. A function prints its answer on stdout, and all else on stderr.

# As in ProcessEnvironment.java: without HOME it is the account's folder, else a place where nothing can be made.
user_home=${HOME:-$(getent passwd "$(id -u)" 2>/dev/null | cut -d: -f6)}
user_home=${user_home:-/dev/null/HOME-is-not-set}
tools="${SANITY_CACHE_DIR:-${XDG_CACHE_HOME:-$user_home/.cache}/sanity}/build-tools"
case $tools in /*) ;; \~/*) tools="$user_home/${tools#??}" ;; *) tools="$PWD/$tools" ;; esac

die() {
  printf 'error: %s\n' "$*" >&2
  exit 3
}

make_tools_folder() {
  if ! mkdir -p "$tools" 2>/dev/null || [ ! -w "$tools" ]; then
    die "Cannot write to $tools. Make it writable, or name another cache folder by SANITY_CACHE_DIR."
  fi
}

# Reads the release file, since starting a JVM to ask would double the time of a short command.
is_jdk() {
  [ -x "$1/bin/javac" ] && [ -r "$1/release" ] || return 1
  while IFS='="' read -r key _ version _; do
    if [ "$key" = JAVA_VERSION ]; then
      [ "${version%%[!0-9]*}" -ge 25 ]
      return
    fi
  done <"$1/release"
  return 1
}

find_jdk() {
  on_path=$(command -v javac) && on_path=$(readlink -f "$on_path")
  for home in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/* /opt/java/* \
    "$user_home"/.sdkman/candidates/java/* /Library/Java/JavaVirtualMachines/*/Contents/Home; do
    if is_jdk "$home"; then
      printf '%s\n' "$home"
      return
    fi
  done
  case $tools in *:*)
    die "Java cannot run from $tools, because of the colon. Name another cache folder by SANITY_CACHE_DIR."
    ;;
  esac
  prefix=$(conda_prefix 'lib/jvm/bin/java lib/jvm/bin/javac lib/jvm/lib/modules lib/jvm/lib/server/libjvm.*' openjdk=25.0.2) || exit
  printf '%s\n' "$prefix/lib/jvm"
}

# find_program NAME PACKAGE [MICROMAMBA-FLAG]
find_program() {
  command -v "$1" && return
  prefix=$(conda_prefix "bin/$1" "$2" ${3:+"$3"}) || exit
  printf '%s\n' "$prefix/bin/$1"
}

# maven ARGUMENT...: needs $jdk.
maven() {
  # Maven's package would bring a second JDK.
  mvn=$(find_program mvn maven=3.9.16 --no-deps) || exit
  options='--sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED'
  options="$options -XX:+UseSerialGC -XX:TieredStopAtLevel=1"
  # conda's JDK brings its own roots, and would miss those that the machine's owner added.
  case ${jdk:?} in "$tools"/*)
    for store in /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts; do
      if [ -r "$store" ]; then options="$options -Djavax.net.ssl.trustStore=$store"; fi
    done
    ;;
  esac
  JAVA_HOME=$jdk MAVEN_OPTS="$options ${MAVEN_OPTS:-}" "$mvn" --batch-mode --no-transfer-progress "$@"
}

# build_jar FOLDER: makes FOLDER/sanity.jar, and sets $built to its date. Needs $root and $jdk.
# A clean checkout is dated by its commit, so that it always gives the same bytes.
build_jar() {
  commit=$(git -C "${root:?}" describe --always --dirty --abbrev=12 --exclude '*' 2>/dev/null) || commit=unknown
  case $commit in
  unknown | *-dirty) built=$(date -u +%Y-%m-%dT%H:%M:%SZ) ;;
  *) built=$(TZ=UTC git -C "$root" show --no-patch --no-show-signature --format=%cd --date=format-local:%Y-%m-%dT%H:%M:%SZ) ;;
  esac
  if ! maven --file "$root/pom.xml" -DskipLint -Dmaven.test.skip "-Dbuild.folder=$1" "-Dbuild.commit=$commit" \
    "-Dbuild.date=$built" "-Dproject.build.outputTimestamp=$built" package >"$1/log" 2>&1 </dev/null; then
    tail -n 40 "$1/log" >&2
    die "The build failed."
  fi
}

# As MicromambaHome.java: the user's settings, but not the list of prefixes that micromamba adds to.
make_micromamba_home() {
  mkdir -p "$1/.conda"
  for entry in "$user_home"/.[!.]* "$user_home"/* "$user_home"/.conda/.condarc "$user_home"/.conda/condarc*; do
    if [ -e "$entry" ] && [ ! -e "$1/${entry#"$user_home"/}" ]; then ln -s "$entry" "$1/${entry#"$user_home"/}"; fi
  done
}

# sizes PREFIX FILES: fails if one of the files, which are patterns, is missing or empty.
sizes() (
  cd "$1" 2>/dev/null || exit
  for file in $2; do
    [ -s "$file" ] || exit
    wc -c "$file" 2>/dev/null || :
  done
)

# A prefix that an earlier release installed has no record of its sizes.
is_whole_prefix() {
  now=$(sizes "$1" "$2") && { [ ! -e "$1/sizes" ] || [ "$now" = "$(cat "$1/sizes")" ]; }
}

# conda_prefix FILES PACKAGE [MICROMAMBA-FLAG]: installs it again if one of the files is damaged.
# A prefix has its path built in, so each try gets a folder of its own, and a link publishes the
# one that finished. Two processes that start together both succeed.
conda_prefix() {
  files=$1
  shift
  link="$tools/$(printf %s "$1" | tr '=' -)"
  if ! is_whole_prefix "$link" "$files"; then
    make_tools_folder
    micromamba=$(find_micromamba) || exit
    echo "Installing $1 from conda-forge (first use only)" >&2
    try=$(mktemp -d "$link.XXXXXX") || exit 3
    # This variable is read as a YAML list, where a comma in a bare path means something.
    pkgs=$try/store/pkgs
    case $pkgs in *\'*) pkgs=$(printf %s "$pkgs" | sed "s/'/''/g") ;; esac
    make_micromamba_home "$try/store/home"
    if ! HOME="$try/store/home" MAMBA_ROOT_PREFIX="$try/store" CONDA_PKGS_DIRS="'$pkgs'" XDG_CACHE_HOME="$try/store" \
      "$micromamba" create --yes --quiet --prefix "$try/prefix" \
      --override-channels --channel conda-forge "$@" >&2 </dev/null; then
      rm -rf "$try"
      die "micromamba could not install $1. Check the network and the proxy settings, then try again."
    fi
    rm -rf "$try/store"
    sizes "$try/prefix" "$files" >"$try/prefix/sizes" || die "$1 was installed without $files, in $try."
    sync -f "$try" 2>/dev/null || :
    ln -sfn "$try/prefix" "$link"
  fi
  printf '%s\n' "$link"
}

# Micromamba.java pins the same release.
find_micromamba() {
  command -v micromamba && return
  release=2.9.0-0
  program="$tools/micromamba-$release/micromamba"
  if [ -z "$("$program" --version 2>/dev/null </dev/null)" ]; then
    make_tools_folder
    case "$(uname -s)-$(uname -m)" in
    Linux-x86_64) platform=linux-64 ;;
    Darwin-x86_64) platform=osx-64 ;;
    Darwin-*) platform=osx-arm64 ;;
    *) platform="linux-$(uname -m)" ;;
    esac
    url="${SANITY_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download/$release}"
    url="$url/micromamba-$platform"
    advice='Put micromamba on PATH, or set SANITY_MICROMAMBA_URL to a mirror.'
    echo "Fetching micromamba $release" >&2
    mkdir -p "${program%/*}" && partial=$(mktemp "$program.XXXXXX") || exit 3
    if ! published=$(download "$url.sha256") || ! download "$url" >"$partial"; then
      rm -f "$partial"
      die "Could not fetch $url with curl or wget. $advice"
    fi
    actual=$(sha256sum "$partial" 2>/dev/null || shasum -a 256 "$partial")
    if [ -z "$actual" ] || [ "${actual%%[!0-9a-f]*}" != "${published%%[!0-9a-f]*}" ]; then
      rm -f "$partial"
      die "$url does not match its published checksum. $advice"
    fi
    sync "$partial" 2>/dev/null || :
    chmod 755 "$partial" && mv -f "$partial" "$program"
  fi
  printf '%s\n' "$program"
}

download() {
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location "$1"
  else
    wget --quiet --output-document=- "$1"
  fi
}
