#!/usr/bin/env bash
# Runs `textmill run ARGUMENTS...` on a new Flink cluster with two task managers, on loopback.
# Needs Java 17, Maven, curl, pip, and textmill's own `python` first on the PATH.
#   FLINK_CACHE     where Flink and Beam's job server are kept between runs
#   JOB_SERVER_JAR  a copy of the job server, in place of the one that Maven fetches
set -euo pipefail

flink_version=2.2.1
task_managers=2
cache=${FLINK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/textmill}

fail() {
  echo "Error: $1" >&2
  exit 1
}

fetch_flink() {
  [[ -d $flink ]] && return
  # One package holds Flink's scripts, and the other its jars.
  pip install --quiet --no-deps --no-compile --upgrade --target "$flink.draft" \
    "apache-flink==$flink_version" "apache-flink-libraries==$flink_version" >&2
  chmod +x "$flink.draft"/pyflink/bin/*.sh
  mv "$flink.draft" "$flink"
}

fetch_job_server() {
  local name=beam-runners-flink-${flink_version%.*}-job-server beam
  beam=$(python -c 'from importlib.metadata import version; print(version("apache-beam"))')
  JOB_SERVER_JAR=$cache/$name-$beam.jar
  [[ -f $JOB_SERVER_JAR ]] ||
    mvn --batch-mode --quiet dependency:copy -Dartifact="org.apache.beam:$name:$beam" \
      -DoutputDirectory="$cache" >&2 ||
    fail "Maven could not fetch $name $beam. Name a copy with JOB_SERVER_JAR."
}

free_port() {
  python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

start() {
  "${@:2}" >"$scratch/$1.log" 2>&1 &
  started+=($!)
}

stop() {
  local status=$?
  kill "${started[@]}" 2>/dev/null || true
  wait
  if ((status)); then echo "The cluster's logs are in $scratch" >&2; else rm -r "$scratch"; fi
}

is_ready() {
  [[ -s $scratch/pool.log ]] &&
    curl --silent --noproxy '*' "$master/overview" | grep -q "\"taskmanagers\":${task_managers}[,}]"
}

mkdir -p "$cache"
flink=$cache/flink-$flink_version
[[ ${JOB_SERVER_JAR:-} ]] || fetch_job_server
fetch_flink

scratch=$(mktemp -d)
started=()
trap stop EXIT
master=localhost:$(free_port)
pool=localhost:$(free_port)
options=(
  -D jobmanager.rpc.address=localhost -D jobmanager.rpc.port="$(free_port)"
  -D jobmanager.bind-host=localhost -D rest.bind-address=localhost -D rest.port="${master#*:}"
  -D taskmanager.bind-host=localhost -D taskmanager.host=localhost
  -D taskmanager.numberOfTaskSlots=1 -D io.tmp.dirs="$scratch"
)
export FLINK_CONF_DIR=$flink/pyflink/conf FLINK_LOG_DIR=$scratch FLINK_PID_DIR=$scratch
start job-manager "$flink/pyflink/bin/jobmanager.sh" start-foreground "${options[@]}"
for number in $(seq $task_managers); do
  start "task-manager-$number" "$flink/pyflink/bin/taskmanager.sh" start-foreground "${options[@]}"
done
start pool python -P -m textmill.pipeline.worker_pool "${pool#*:}"

deadline=$((SECONDS + 180))
until is_ready; do
  for process in "${started[@]}"; do
    kill -0 "$process" 2>/dev/null || fail "A part of the cluster stopped as it started."
  done
  ((SECONDS < deadline)) || fail "The cluster did not start in three minutes."
  sleep 1
done
echo "Flink $flink_version has $task_managers task managers at http://$master" >&2

# In the background, so that a signal to this script stops the run too.
python -P -m textmill run --set beam.engine=flink --set beam.flink_master="$master" \
  --set beam.worker_pool="$pool" --set beam.workers=$task_managers \
  --beam-arg=--flink_version="${flink_version%.*}" \
  --beam-arg=--flink_job_server_jar="$JOB_SERVER_JAR" "$@" &
started+=($!)
wait $!
