# shellcheck shell=bash
# The cluster that ./dev works on, chosen by DECANT_CLUSTER: embedded, kind, kind:NAME or existing.

cluster() { "$PROJECT/scripts/cluster/cluster" "$@"; }

case $DECANT_CLUSTER in
  embedded) export KUBECONFIG=$CLUSTER_DIR/kubeconfig ;;
  kind | kind:?* | existing) ;;
  *) die "DECANT_CLUSTER must be embedded, kind, kind:NAME or existing, not '$DECANT_CLUSTER'" ;;
esac

# Call this before anything is installed or started.
require_root() {
  [[ $DECANT_CLUSTER == embedded ]] || return 0
  local notice="The embedded cluster needs root on Linux: it installs Debian packages, and makes namespaces,
control groups, loop devices and files below ${CLUSTER_DIR%/*}. To use a cluster of your own, set DECANT_CLUSTER
(see docs/design/development.md)."
  [[ $(uname -s) == Linux && $EUID == 0 ]] || die "$notice"
  cluster running || echo "$notice" >&2
}

kind_name() { if [[ $DECANT_CLUSTER == kind:* ]]; then echo "${DECANT_CLUSTER#kind:}"; else echo kind; fi; }

connect_cluster() {
  case $DECANT_CLUSTER in
    embedded)
      "$PROJECT/scripts/setup" cluster
      cluster up
      ;;
    kind*)
      export KUBECONFIG=$PROJECT/target/kind.kubeconfig
      mkdir -p "$PROJECT/target"
      kind get kubeconfig --name "$(kind_name)" >"$KUBECONFIG"
      ;;
    existing) kubectl get --raw /readyz >/dev/null || die "kubectl reaches no cluster: check KUBECONFIG" ;;
  esac
}

write_image_archive() { archive_layout "$PROJECT/target/image" >"$PROJECT/target/image.tar"; }

load_image() {
  if [[ $DECANT_CLUSTER == embedded ]]; then
    cluster load "$PROJECT/target/image"
  else
    write_image_archive
    load_archive "$PROJECT/target/image.tar"
  fi
}

load_archive() { # file
  case $DECANT_CLUSTER in
    embedded) cluster load "$1" ;;
    kind*) kind load image-archive --name "$(kind_name)" "$1" ;;
    existing)
      [[ -n ${DECANT_LOAD:-} ]] || die "set DECANT_LOAD to a command that loads an image archive, such as 'minikube image load'"
      local command
      read -ra command <<<"$DECANT_LOAD"
      "${command[@]}" "$1"
      ;;
  esac
}

# The address at which pods reach a server on this machine.
host_address() {
  case $DECANT_CLUSTER in
    embedded) echo 10.88.0.1 ;;
    kind*) echo "${DECANT_HOST_ADDRESS:-$(docker inspect --format '{{.NetworkSettings.Networks.kind.Gateway}}' "$(kind_name)-control-plane")}" ;;
    existing) echo "${DECANT_HOST_ADDRESS:?set it to the address at which pods reach this machine}" ;;
  esac
}

# Runs a class from src/test on this machine's own network.
test_java() { # JVM options, class and arguments
  use_jdk
  (cd "$PROJECT" && "${network[@]}" "$JAVA_HOME/bin/java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx2g \
    --enable-native-access=ALL-UNNAMED -cp "target/test-classes:target/classes:$(<target/test.classpath)" "$@")
}
network=()

# The same, but where pods can reach it.
cluster_java() {
  local network=() address
  [[ $DECANT_CLUSTER != embedded ]] || network=(cluster exec)
  address=$(host_address)
  DECANT_HOST_ADDRESS=$address test_java "$@"
}

# Installs the image that was just built, and waits until it is ready.
deploy() {
  local digest running stale workload
  digest=$(jq -r '.manifests[0].digest' "$PROJECT/target/image/index.json")
  running=$(kubectl get namespace decant --ignore-not-found -o 'jsonpath={.metadata.annotations.decant\.io/dev-image}')
  if [[ $running != "$digest" ]]; then
    say "Loading $IMAGE"
    load_image
    mapfile -t stale < <(kubectl -n decant get pods -o name)
  fi
  kubectl apply --server-side --force-conflicts -k "$PROJECT/kubernetes/local" >/dev/null
  # The tag never changes, so Kubernetes cannot tell that these run an old image.
  [[ -z ${stale[*]:-} ]] || kubectl -n decant delete --ignore-not-found --grace-period=2 "${stale[@]}" >/dev/null
  kubectl annotate --overwrite namespace decant "decant.io/dev-image=$digest" >/dev/null
  say "Waiting for Decant"
  for workload in $(kubectl -n decant get deployments,daemonsets -o name); do await_workload "$workload"; done
  [[ $DECANT_CLUSTER != embedded ]] || start_snapshot_controller
}

# No package holds Kubernetes' snapshot controller, so a stand-in runs unless someone has installed it.
start_snapshot_controller() {
  local classes=$CLUSTER_DIR/snapshot-controller
  [[ -z $(kubectl get crd --ignore-not-found volumesnapshots.snapshot.storage.k8s.io) ]] || return 0
  kubectl apply -f "$PROJECT/src/test/resources/snapshot-definitions.yaml" >/dev/null
  kubectl wait --for condition=Established crd -l decant.io/stand-in >/dev/null
  # A copy, since the next build replaces the classes.
  mkdir -p "$classes"
  cp -r "$PROJECT"/target/{classes,test-classes}/io "$classes"
  use_jdk
  CLUSTER_MEMBER=$CLUSTER_DIR setsid "$JAVA_HOME/bin/java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx128m \
    -cp "$classes:$(<"$PROJECT/target/test.classpath")" io.decant.e2e.storage.SnapshotController \
    </dev/null >"$CLUSTER_DIR/log/snapshot-controller.log" 2>&1 &
  echo $! >"$classes.pid"
}

await_workload() {
  local deadline=$((SECONDS + 240)) log
  until kubectl -n decant rollout status --timeout=10s "$1" >/dev/null 2>&1; do
    log=$(kubectl -n decant logs --pod-running-timeout=1s "$1" 2>&1 || true)
    # Liberty runs on without an application that failed to start, so its log has to tell.
    if ((SECONDS > deadline)) || [[ $log == *CWWKZ000[24]E* || $(kubectl -n decant get pods) == *CrashLoopBackOff* ]]; then
      kubectl -n decant get pods -o wide >&2
      grep -vE '^\s+at ' <<<"$log" | tail -40 >&2
      die "$1 did not become ready"
    fi
  done
}
