#!/usr/bin/env bash
# The scripts of slurm/, without SLURM. tests/system/slurm.sh runs them under it.
# shellcheck source=tests/support/training.sh
source "$(dirname "$0")/../support/training.sh"

export PIGAN=$pigan
sweep=("$project/slurm/sweep" --local --set train.steps=5)

expect 0 "${sweep[@]}" one.yaml "a sweep" --seeds 0,1 --noise-dims 4,6
[[ $(grep -Ec '^one-noise[46]-seed[01] +1 +5 ' "a sweep/table.txt") == 4 ]] || fail "$(cat "a sweep/table.txt")"
says "a sweep/runs/one-noise6-seed1/run.yaml" 'noise_dim: 6'
[[ -s "a sweep/report/report.html" ]] || fail "the sweep has no report"

# Results of other settings must not pass for those of this sweep.
expect 1 "${sweep[@]}" one.yaml "a sweep" --seeds 0 --noise-dims 4 --set train.rate=0.01
says stdout '^one-noise4-seed0 +see logs/1.log'

cat >list <<'EOF'
# A run that fails leaves the others alone.
bad   one.yaml train.steps=many train.nonsense=1
good  one.yaml 'groups.0.synthetic.sensors={k: 4, f: 4}'
EOF
expect 1 "${sweep[@]}" list listed --ranks 2
says stdout '^bad +see logs/1.log'
says stdout '^good +- +2 +5 '

expect 0 "$project/slurm/scaling" scaling --local --ranks 2 --steps 1 --batch 8 --set train.width=8 \
    --set train.critic_width=8 --set groups.0.synthetic.snapshots=50
says stdout '^dim60-weak-2 +2 +1 .*%'
says scaling/runs/dim60-weak-2/run.yaml 'batch: 16'
