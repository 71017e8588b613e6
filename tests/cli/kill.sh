#!/usr/bin/env bash
# After kill -9 at a random moment, the same command ends with the same model. KILLS=50 asks for more kills.
# shellcheck source=tests/support/training.sh
source "$(dirname "$0")/../support/training.sh"

RANDOM=1

# With a checkpoint after every step, most moments fall in a write.
train() {
    on_ranks "$1" "$pigan" train three.yaml --out "$2" --set train.steps=40 --set train.checkpoint_every=0
}

milliseconds=()
for ranks in 1 2; do
    start=${EPOCHREALTIME//[.,]/}
    expect 0 train "$ranks" "whole-$ranks"
    milliseconds[ranks]=$(((${EPOCHREALTIME//[.,]/} - start) / 1000))
done

kills=0 in_writes=0
while ((kills < ${KILLS:-4})); do
    ranks=$((1 + kills % 2))
    rm -rf run
    train "$ranks" run >/dev/null 2>&1 &
    job=$!
    sleep "$((RANDOM % milliseconds[ranks]))e-3"
    mapfile -t victims < <(descendants "$job")
    kill -9 "${victims[@]}" 2>/dev/null || true
    if wait "$job"; then
        milliseconds[ranks]=$((milliseconds[ranks] * 3 / 4 + 1))
        continue
    fi
    kills=$((kills + 1))
    if compgen -G 'run/*.partial' >/dev/null; then in_writes=$((in_writes + 1)); fi
    expect 0 train "$ranks" run
    cmp run/model.h5 "whole-$ranks/model.h5"
    cmp run/history.csv "whole-$ranks/history.csv"
done
echo "$kills kills, $in_writes of them during a write"
