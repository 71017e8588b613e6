#!/usr/bin/env bash
# Files of a released format open whole. tests/fixtures/format1 holds what pigan 0.1.0 wrote: data, and for each recipe
# the model and checkpoint of problem.yaml, the model's paths, and the paths after two more steps.
# shellcheck source=tests/support/cli.sh
source "$(dirname "$0")/../support/cli.sh"

# gives RUN PATHS.csv
gives() {
    expect 0 "$pigan" sample "$1" --out drawn.csv --paths 3 --grid 5
    paste <(tail -n +2 drawn.csv | tr , '\n') <(tail -n +2 "$2" | tr , '\n') |
        LC_ALL=C awk '/nan/ || NF != 2 || ($1 - $2) ^ 2 > 1e-11 * (1 + $2 ^ 2) { wrong = 1 } END { exit wrong || NR != 45 }' ||
        fail "$1 does not give $2:"$'\n'"$(cat drawn.csv)"
}

cp -r "$project"/tests/fixtures/format1/* .
for recipe in fast paper; do
    gives "$recipe" "$recipe/paths.csv"
    expect 0 "$pigan" train problem.yaml --out "$recipe" --set train.recipe="$recipe" --set train.steps=6
    says stderr 'going on from the checkpoint after step 4'
    gives "$recipe" "$recipe/extended.csv"
done
