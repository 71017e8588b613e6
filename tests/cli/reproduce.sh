#!/usr/bin/env bash
# The command that runs the paper's experiments, on a few steps of three of them.
# shellcheck source=tests/support/cli.sh
source "$(dirname "$0")/../support/cli.sh"
export PIGAN=$pigan
paper=$project/runs/paper

expect 0 "$paper/reproduce" fast --local --only 'forward-n300|curve-noise1' --seeds 0,1 --set train.steps=3
says stdout '^\| Table 1 \| .* \| forward-n300 \| C\(k,f\) \(%\) \| [0-9.]+ ± [0-9.]+ \| [0-9.]+ \| fast \| 3 \| 2 \|$'
says fast/report/report.html 'Verdicts: '
says fast/runs/forward-n300-seed1/run.yaml '^  batch: 256$'

expect 0 "$paper/reproduce" slow --local --recipe=paper --only two-groups --seeds 0 \
    --set train.steps=2 --set train.width=8 --set train.batch=20
says slow/runs/two-groups-seed0/run.yaml 'critic_width: 16'
expect 0 "$paper/claims" fast slow
says stdout '^\| Fig\. 14 \| .* \| paper \| 2 \| 1 \|$'
says stdout '^\| Fig\. 2 \| .* \| curve-noise1 \|'

expect 2 "$paper/reproduce" none --local --only forward
says stderr 'no experiment'

# Each claim names experiments that exist.
awk -F' [|] ' '!/^#/ {gsub("; ", "\n", $3); print $3}' "$paper/claims.txt" | while read -r name; do
    says "$paper/experiments.txt" "^$name "
done
