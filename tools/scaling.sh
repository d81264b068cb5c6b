#!/usr/bin/env bash
# Trains a few steps of the paper's recipe on t5-small with each number of one-thread processes, and prints
# each stage's median speed. The collection is in BEIR's layout.
#
# usage: tools/scaling.sh COLLECTION PROCESSES...
set -euo pipefail

ddro=${DDRO:-$(dirname "$0")/../bin/ddro}
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

# Few queries, since the reference scores every one's negatives before DDRO's first step.
mkdir -p "$dir/data/qrels"
cp "$1"/{corpus,queries}.jsonl "$dir/data"
for split in train:19 dev:3 test:3; do
  head -n "${split#*:}" "$1/qrels/${split%:*}.tsv" >"$dir/data/qrels/${split%:*}.tsv"
done
settings=(
  model.base=google-t5/t5-small device=cpu threads=1 pseudo.generator=
  sft.indexing_epochs=0 sft.query_epochs=0 sft.steps=7 ddro.steps=9 train.dev_checks=1
)

median_speed() {
  grep -o '"examples_per_s":[0-9.]*' "$1"/events.jsonl | cut -d: -f2 | sort -g | awk '{ speeds[NR] = $1 } END { print speeds[int((NR + 1) / 2)] }'
}

for processes in "${@:2}"; do
  rm -rf "$dir/w"
  "$ddro" init "$dir/w" --data "$dir/data" --preset paper "${settings[@]/#/--set=}" >&2
  "$ddro" -C "$dir/w" train --run ddro --processes "$processes" >&2
  printf '%d processes: SFT %.1f examples/s, DDRO %.1f pairs/s\n' \
    "$processes" "$(median_speed "$dir"/w/runs/sft-*)" "$(median_speed "$dir"/w/runs/ddro-*)"
done
