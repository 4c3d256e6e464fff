#!/usr/bin/env bash
# Times the store against redis-server with appendfsync always, turn about, on loopback.
# usage: tools/bench/kv.sh [REPETITIONS [OPTIONS OF redis-benchmark]]
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../.."

# shellcheck source=tools/packages.sh
source tools/packages.sh
need_debian_packages redis-server redis-tools
tools/bazel build -c opt //examples/kv:server

repetitions=${1:-5}
options=("${@:2}")
port=17379
data=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; rm -r "$data"' EXIT

# Prints "test requests-a-second" for each test, on a server that starts empty.
measure() {
  rm -rf "$data/run"
  mkdir "$data/run"
  "$@" --port "$port" --dir "$data/run" >"$data/output" 2>&1 &
  server=$!
  sleep 0.5
  # If the port was taken, the load must not go to whoever has it.
  kill -0 "$server" && grep -qE 'is listening|Ready to accept' "$data/output"
  for depth in 1 16; do
    redis-benchmark -p "$port" -t set,get -r 100000 -n $((depth == 1 ? 200000 : 1000000)) -P "$depth" \
      "${options[@]}" --csv 2>/dev/null | awk -F'"' -v depth="$depth" 'NR > 1 { print $2 "/P" depth, $4 }'
  done
  kill "$server"
  wait "$server"
  server=
}

for ((i = 0; i < repetitions; ++i)); do
  measure bazel-bin/examples/kv/server >"$data/ours"
  measure redis-server --bind 127.0.0.1 --appendonly yes --appendfsync always --save '' >"$data/theirs"
  paste -d' ' "$data/ours" "$data/theirs" | awk '{ print $1, $2, $4, $2 / $4 }' >>"$data/all"
done

median() {
  awk -v test="$1" -v column="$2" '$1 == test { print $column }' "$data/all" | sort -g |
    sed -n "$(((repetitions + 1) / 2))p"
}
echo "test store redis ratio"
for test in SET/P1 GET/P1 SET/P16 GET/P16; do
  printf '%s %.0f %.0f %.2f\n' "$test" "$(median $test 2)" "$(median $test 3)" "$(median $test 4)"
done
