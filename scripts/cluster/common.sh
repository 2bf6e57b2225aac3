# shellcheck shell=bash
# What the launcher, the control plane and the nodes of the embedded cluster share.
# shellcheck source=scripts/common.sh
source "${BASH_SOURCE[0]%/*}/../common.sh"

export KUBECONFIG=$CLUSTER_DIR/kubeconfig
export GATEWAY=10.88.0.1

await() { # what, command...
  local what=$1 deadline=$((SECONDS + 240))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || die "timed out waiting for $what; the logs are in $CLUSTER_DIR/log"
    sleep 0.3
  done
}

daemon() { # name, command...
  "${@:2}" >"$CLUSTER_DIR/log/$1.log" 2>&1 &
}

has_cgroup_v2() { [[ -f /sys/fs/cgroup/cgroup.controllers ]]; }

# Lets the children of a v2 group use every controller that it has. It must hold no process.
delegate_controllers() { # group
  local controller controllers
  read -ra controllers <"$1/cgroup.controllers"
  for controller in "${controllers[@]}"; do
    echo "+$controller" >"$1/cgroup.subtree_control" ||
      [[ $controller != @(cpu|memory|pids) ]] || die "cannot enable the $controller controller below $1"
  done
}

make_cgroup() { # group
  local file
  mkdir -p "$1"
  has_cgroup_v2 || [[ ! -f $1/cpuset.cpus ]] ||
    for file in cpus mems; do cat "$1/../cpuset.$file" >"$1/cpuset.$file"; done
}

# Moves this shell into a child of the cluster's group, in every hierarchy.
enter_cgroup() { # name
  local group
  while read -r group; do
    make_cgroup "$group/$1"
    echo "$BASHPID" >"$group/$1/cgroup.procs"
  done <"$CLUSTER_DIR/cgroups"
}
