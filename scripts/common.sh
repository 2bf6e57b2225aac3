# shellcheck shell=bash
# Settings and helpers shared by ./dev and the scripts beside this file. docs/design/development.md lists
# the variables.
set -euo pipefail

PROJECT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
export DECANT_CLUSTER=${DECANT_CLUSTER:-embedded}
export CLUSTER_DIR=${CLUSTER_DIR:-/var/tmp/cluster}
export CLUSTER_TOOLS=${CLUSTER_TOOLS:-/var/tmp/cluster-tools}
export CLUSTER_PORT=${CLUSTER_PORT:-16443}
export DECANT_CACHE=${DECANT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/decant}
export PATH=$CLUSTER_TOOLS/bin:$DECANT_CACHE/helm/bin:$PATH:$DECANT_CACHE/kubectl/bin:/usr/sbin:/sbin
# The servers that tests and benchmarks start.
PATH+=:$DECANT_CACHE/nginx/usr/sbin:$DECANT_CACHE/docker-registry/usr/bin:$DECANT_CACHE/seaweedfs/bin:$DECANT_CACHE/prometheus/usr/bin
export IMAGE=localhost/decant:dev

say() { echo "==> $*" >&2; }

die() {
  echo "error: $*" >&2
  exit 1
}

is_jdk_25() { [[ -x $1/bin/jlink ]] && grep -qs '^JAVA_VERSION="25' "$1/release"; }

# Prints the home of a JDK 25, or fails.
find_jdk() {
  local home
  for home in "${JAVA_HOME:-}" /usr/lib/jvm/* "$DECANT_CACHE/jdk/lib/jvm"; do
    if is_jdk_25 "$home"; then
      echo "$home"
      return
    fi
  done
  return 1
}

use_jdk() {
  JAVA_HOME=$(find_jdk) || die "no JDK 25 found: set JAVA_HOME, or run ./dev setup"
  export JAVA_HOME
}

maven() {
  local command
  read -ra command <<<"${MVN:-mvn}"
  use_jdk
  (cd "$PROJECT" && "${command[@]}" -B "$@")
}

# A short digest of the names and contents of the files below these paths.
fingerprint() {
  find "$@" -type f -print0 | LC_ALL=C sort -z | xargs -0r sha1sum | sha1sum | cut -c1-16
}
