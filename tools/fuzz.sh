#!/usr/bin/env bash
# Fuzzes each parser, as many at a time as there are cores. What it learns stays in build-fuzz/corpus.
#
#   tools/fuzz.sh [SECONDS [PARSER...]]      (default: 600 seconds for each of them)
set -euo pipefail
cd "$(dirname "$0")/../build-fuzz"

fuzz() {
  local seconds=$1 parser=$2
  if bin/s2s-fuzz "--parser=$parser" "corpus/$parser" "-max_total_time=$seconds" -timeout=20 -max_len=8192 \
    "-artifact_prefix=$parser-" 2>"$parser.log"; then
    echo "$parser: $(tail -n 1 "$parser.log")"
  else
    tail -n 40 "$parser.log"
    echo "$parser: FAILED. To see it again: build-fuzz/bin/s2s-fuzz --parser=$parser build-fuzz/$parser-*"
    return 1
  fi
}
export -f fuzz

parsers=("${@:2}")
((${#parsers[@]} > 0)) || mapfile -t parsers < <(bin/s2s-fuzz)
printf '%s\n' "${parsers[@]}" | xargs --max-procs="${JOBS:-$(nproc)}" -I{} bash -c "fuzz ${1:-600} {}"
