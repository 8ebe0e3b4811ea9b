#!/usr/bin/env bash
# Deploys hopnet on real pods, disturbs it, and checks that every answer stays the same.
#
#   e2e.sh CONTEXT [IMAGE]
#
# CONTEXT is a kubectl context whose cluster has a default storage class, and already has or can pull IMAGE (hopnet:dev
# by default). HOPCTL names a hopctl of the image's version; without it one is built. The script works in a new
# namespace, which it deletes at the end, and touches nothing else.
set -euo pipefail

if (($# < 1 || $# > 2)) || [[ -z $1 || $1 == -* ]]; then
  echo "usage: $0 CONTEXT [IMAGE]" >&2
  exit 2
fi
context=$1
image=${2:-hopnet:dev}
namespace=hopnet-e2e-$RANDOM$RANDOM
manifests=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(mktemp -d)
hopctl=${HOPCTL:-$work/hopctl}
kubectl=(kubectl --context "$context" --namespace "$namespace")
created='' forwarder='' running='' remote=()
unset HOPNET_SERVER HOPNET_DATA_DIR

say() { echo "== $* (at $SECONDS s)"; }

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

stop() {
  [[ -n $1 ]] || return 0
  kill "$1" 2>/dev/null || true
  wait "$1" 2>/dev/null || true
}

clean_up() {
  local status=$?
  set +e
  stop "$running"
  stop "$forwarder"
  if [[ -n $created ]]; then
    if ((status != 0)); then
      cat "$work"/*.log
      "${kubectl[@]}" get pods,events
      "${kubectl[@]}" logs --selector app.kubernetes.io/name=hopnet --prefix --tail 30
    fi >&2
    "${kubectl[@]}" delete namespace "$namespace" --wait=false
  fi
  rm -rf "$work"
  exit "$status"
}
trap clean_up EXIT

# eventually WHAT COMMAND... repeats the command until it succeeds, for up to three minutes.
eventually() {
  local what=$1 deadline=$((SECONDS + 180))
  shift
  until "$@" 2>"$work/attempt.log"; do
    ((SECONDS < deadline)) || fail "waited in vain for $what"
    sleep 1
  done
}

deploy() {
  "$hopctl" certs "$work/certs"
  "${kubectl[@]}" create namespace "$namespace" --save-config
  created=yes
  "${kubectl[@]}" create secret generic hopnet-tls --type kubernetes.io/tls --from-file "$work/certs/node"
  # kustomize takes only relative paths.
  mkdir "$work/k8s"
  cp -R "$manifests/base" "$manifests/overlays" "$work/k8s"
  cat >"$work/k8s/kustomization.yaml" <<EOF
namespace: $namespace
resources: [overlays/laptop]
patches:
  - target: {kind: StatefulSet}
    patch: '[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "$image"}]'
EOF
  "${kubectl[@]}" apply --kustomize "$work/k8s"
}

# A port-forward dies with its pod, so each attempt to connect starts a new one.
connect() {
  stop "$forwarder"
  : >"$work/forward.log"
  "${kubectl[@]}" port-forward --address 127.0.0.1 service/hopnet :7400 >>"$work/forward.log" 2>&1 &
  forwarder=$!
  local address
  for _ in {1..50}; do
    if address=$(grep -m 1 -oE '127\.0\.0\.1:[0-9]+' "$work/forward.log"); then
      remote=("$hopctl" --server "$address" --tls-dir "$work/certs/client")
      return
    fi
    sleep 0.2
  done
  return 1
}

# names_nodes COUNT ARGUMENT... succeeds if that hopctl command's result names so many nodes.
names_nodes() {
  local count=$1
  shift
  (($("${remote[@]}" "$@" --json | grep -oE '"hopnet-node-[0-9]+"' | sort -u | wc -l) == count))
}

has_nodes() { connect && names_nodes "$1" status; }

settle() {
  for set in hopnet-coordinator hopnet-node; do "${kubectl[@]}" rollout status "statefulset/$set" --timeout 300s; done
  eventually "$1 nodes" has_nodes "$1"
}

create=(create-net memory --neurons 4096 --random 200 --rule hebb --normalize)
recall=(recall memory --stored --flip 0.2 --schedule shuffled)
# Above the critical temperature the final state depends on all of the noise, so a wrong replay shows.
wander=(recall memory --runs 16 --temperature 1.5)

expect_same_answer() {
  rm -f "$work/answer.npy"
  "${remote[@]}" "${recall[@]}" --out "$work/answer.npy" >/dev/null
  cmp "$work/expected.npy" "$work/answer.npy" || fail "the cluster's answer differs from the embedded one"
}

# Sets sweeps so that an undisturbed run outlasts the deletion of a pod, and keeps that run's answer.
calibrate() {
  local start
  for ((sweeps = 50; ; sweeps *= 2)); do
    start=$SECONDS
    rm -f "$work/calm.npy"
    "${remote[@]}" "${wander[@]}" --sweeps "$sweeps" --out "$work/calm.npy" >/dev/null
    ((SECONDS - start < 15)) || return 0
  done
}

[[ -n ${HOPCTL:-} ]] || go -C "$manifests/../.." build -o "$hopctl" ./cmd/hopctl

say "the expected answer, from an embedded cluster"
"$hopctl" --data-dir "$work/embedded" "${create[@]}"
"$hopctl" --data-dir "$work/embedded" "${recall[@]}" --out "$work/expected.npy" >/dev/null

say "deploy to namespace $namespace"
deploy
settle 3
"${remote[@]}" "${create[@]}"
expect_same_answer

say "delete a node's pod during a run"
calibrate
"${remote[@]}" "${wander[@]}" --sweeps "$sweeps" --out "$work/disturbed.npy" >/dev/null &
running=$!
sleep 2
"${kubectl[@]}" delete pod hopnet-node-1 --now # too soon to drain
kill -0 "$running" 2>/dev/null || fail "the run ended before the pod was gone"
wait "$running" || fail "the run did not survive the loss of a node"
running=''
cmp "$work/calm.npy" "$work/disturbed.npy" || fail "the loss of a node changed the answer"
settle 3
expect_same_answer

say "delete the coordinator's pod"
"${kubectl[@]}" delete pod hopnet-coordinator-0
settle 3
expect_same_answer

say "scale from 3 nodes to 5"
"${kubectl[@]}" scale statefulset/hopnet-node --replicas 5
settle 5
expect_same_answer
names_nodes 5 describe-net memory || fail "the new nodes took no partitions"

say "rolling restart"
"${kubectl[@]}" rollout restart statefulset/hopnet-node
deadline=$((SECONDS + 600))
until "${kubectl[@]}" rollout status statefulset/hopnet-node --timeout 1s >/dev/null 2>&1; do
  ((SECONDS < deadline)) || fail "the nodes did not finish restarting"
  expect_same_answer
done
"${kubectl[@]}" rollout restart statefulset/hopnet-coordinator
settle 5
expect_same_answer

say passed
