#!/usr/bin/env bash
# Stopping, going on, extending, and all that a folder with a checkpoint refuses.
# shellcheck source=tests/support/training.sh
source "$(dirname "$0")/../support/training.sh"

same_result() {
    cmp "$1/model.h5" "$2/model.h5"
    cmp "$1/history.csv" "$2/history.csv"
}

# interrupt SIGNAL RANKS FOLDER OPTION...: a checkpoint after every step makes the run slow enough to catch.
interrupt() {
    local status=0 job
    on_ranks "$2" "$pigan" train three.yaml --out "${@:3}" --set train.checkpoint_every=0 >stdout 2>stderr &
    job=$!
    wait_for test -e "$3/history.csv"
    kill "-$1" "$(descendants "$job" | sed -n 1p)"
    wait "$job" || status=$?
    ((status == 75)) || fail "status $status after $1: $(cat stderr)"
    says stderr '^pigan: stopped by a signal'
    holds "$3/summary.json" '.finished == false and .steps > 0'
}

for recipe in paper fast; do
    options=(--set "train.recipe=$recipe" --set train.steps=250)
    expect 0 on_ranks 2 "$pigan" train three.yaml --out "whole-$recipe" "${options[@]}"
    interrupt USR1 2 "broken-$recipe" "${options[@]}"
    expect 0 on_ranks 2 "$pigan" train three.yaml --out "broken-$recipe" "${options[@]}"
    says stderr '^going on from the checkpoint'
    same_result "whole-$recipe" "broken-$recipe"
done
interrupt TERM 1 terminated --set train.steps=2e5
interrupt INT 1 interrupted --set train.steps=2e5

expect 75 "$pigan" train one.yaml --out limited --set train.steps=2e5 --set train.time_limit=0.3
says stderr 'before the time limit'
expect 75 env SLURM_JOB_END_TIME=$((EPOCHSECONDS + 2)) "$pigan" train one.yaml --out limited --set train.steps=2e5

# The paper's schedule is constant, so an extended run is the longer run, on whatever ranks it went on.
paper=(--set train.recipe=paper)
expect 0 "$pigan" train three.yaml --out long "${paper[@]}" --set train.steps=20
expect 0 on_ranks 2 "$pigan" train three.yaml --out grown "${paper[@]}" --set train.steps=8
expect 0 on_ranks 5 "$pigan" train three.yaml --out grown "${paper[@]}" --set train.steps=20
same_paths long grown

expect 0 "$pigan" synth one.yaml --out data.h5
sed '/^truth:/,/^  f:/d; s/synthetic: .*}}/data: data.h5/' one.yaml >measured.yaml
train=("$pigan" train measured.yaml --out run)
expect 0 "${train[@]}" --set train.steps=10
expect 0 "$pigan" train run/run.yaml --out run --set train.steps=15
holds run/summary.json '.finished and .steps == 15 and .timed_steps == 5'
expect 0 "${train[@]}" --set train.steps=20
cp -r run kept
expect 0 "${train[@]}"
says stderr 'has taken all its 20 steps'
expect 0 "${train[@]}" --set train.steps=20
same_result run kept

before=$(fingerprint run)
refused 'different run .*train.seed' on_ranks 2 "${train[@]}" --set train.seed=1
refused 'after 20 steps' "${train[@]}" --set train.steps=19
refused 'absent.h5' "${train[@]}" --set groups.0.data=absent.h5
expect 0 "$pigan" synth one.yaml --out other.h5 --set truth.seed=1
refused 'data' on_ranks 2 "${train[@]}" --set groups.0.data=other.h5
ln -s /dev/full run/checkpoint.h5.partial
expect 1 on_ranks 2 "${train[@]}" --set train.steps=30
says stderr '^pigan: run/checkpoint.h5: .*No space left'
[[ $(fingerprint run) == "$before" ]] || fail "a refusal or a full disk changed the folder"

printf 'damage' | dd of=run/checkpoint.h5 bs=1 seek=5000 conv=notrunc status=none
refused 'checkpoint.h5: .*damaged' on_ranks 2 "${train[@]}"
truncate --size=700 run/checkpoint.h5
refused 'checkpoint.h5: .*damaged' "${train[@]}"
rm run/checkpoint.h5
refused 'holds model.h5 but no checkpoint' "${train[@]}"
same_result run kept
rm limited/checkpoint.h5
expect 0 "$pigan" train one.yaml --out limited --set train.steps=2

mkdir own && cp one.yaml own/run.yaml
refused 'holds run.yaml but no checkpoint' "$pigan" train own/run.yaml --out own
cmp one.yaml own/run.yaml
echo mine >own/history.csv
refused 'holds history.csv but no checkpoint' "$pigan" train own/run.yaml --out own
echo '{}' >own/summary.json
refused 'holds summary.json but no checkpoint' "$pigan" train own/run.yaml --out own
says own/history.csv '^mine$'

# A setting that is left to `auto` goes on with the checkpoint's value.
expect 0 "$pigan" train one.yaml --out chosen --set train.steps=2 --set train.rate=0.007 --set train.physics=none \
    --set train.precision=fp32
expect 0 "$pigan" train one.yaml --out chosen --set train.steps=4 --set train.batch=auto
for setting in 'rate: 0.007' 'physics: none' 'precision: fp32' 'batch: 34'; do
    says chosen/run.yaml "^  $setting$"
done

"$pigan" train one.yaml --out shared --set train.steps=2e5 --set train.time_limit=120 2>first.log &
first=$!
wait_for grep -qs '^step' first.log
kill -STOP "$first"
status=0
"$pigan" train one.yaml --out shared --set train.steps=2e5 --set train.time_limit=1 2>stderr || status=$?
kill -USR1 "$first" && kill -CONT "$first"
wait "$first" || true
((status == 2)) || fail "a second job in the folder ended with status $status"
says stderr '^pigan: shared: another job'
