# shellcheck shell=bash
# What the scripts share. Source it; it sets `root` and `cache`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=$root/.cache

say() {
  echo "${0##*/}: $*" >&2
}

die() {
  say "$@"
  exit 1
}

# Prints the home of a JDK 25 or later, or fails.
find_jdk() {
  local home
  for home in "${JAVA_HOME:-}" "$cache/jdk/lib/jvm" /usr/lib/jvm/*; do
    if [[ -x $home/bin/javac ]] && grep -Eqs '^JAVA_VERSION="(2[5-9]|[3-9][0-9])' "$home/release"; then
      echo "$home"
      return
    fi
  done
  return 1
}

# Runs Maven on the project under that JDK, which the formatter needs in order to parse the source.
maven() {
  local jvm="--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow -XX:TieredStopAtLevel=1"
  jvm+=" -XX:+UseSerialGC -XX:ReservedCodeCacheSize=240m"
  JAVA_HOME=$(find_jdk) MAVEN_OPTS="$jvm -Djansi.noreset=true ${MAVEN_OPTS:-}" \
    mvn --batch-mode --no-transfer-progress --file "$root/pom.xml" "$@"
}

# open_mpi mpirun|mpicc ARGUMENT...: runs that of Open MPI, whatever comes first on the PATH.
open_mpi() {
  "$("$root/cli/src/main/dist/libexec/which-open-mpi" "$1")" "${@:2}"
}

# Tells the Makefiles to build for every MPI on the PATH, unless MPICCS names the compiler wrappers already.
choose_mpis() {
  : "${MPICCS:=$(type -ap mpicc mpicc.openmpi mpicc.mpich | grep -v '[[:space:]]' | paste -sd ' ' || true)}"
  export MPICCS
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the given Debian packages that are missing. Elsewhere it lists them, and trusts the user.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    say "this is not Debian: make sure that you have your distribution's equivalents of: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "installing ${missing[*]}"
  as_root apt-get -qq update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends \
    "${missing[@]}" >/dev/null
}
