#!/usr/bin/env bash
# The same model on any number of ranks, over shared memory or TCP, and the same bits twice.
# shellcheck source=tests/support/training.sh
source "$(dirname "$0")/../support/training.sh"

paper=(--set train.recipe=paper --set train.steps=20)
fast=(--set train.steps=2)

# compare NAME RUN_FILE "RANKS..." OPTION...: against one rank.
compare() {
    local ranks
    for ranks in 1 $3; do
        expect 0 on_ranks "$ranks" "$pigan" train "$2" --out "$1-$ranks" "${@:4}"
        ((ranks == 1)) || same_paths "$1-1" "$1-$ranks"
    done
}

compare paper-three three.yaml "2 3 5" "${paper[@]}"
compare fast-three three.yaml "2 3 5" "${fast[@]}"
compare paper-wide one.yaml 3 "${paper[@]}" --set train.width=48 --set train.precision=fp32
compare paper-one one.yaml 16 "${paper[@]}"
compare fast-one one.yaml 16 "${fast[@]}"

expect 0 on_ranks 3 "$pigan" train three.yaml --out again "${paper[@]}"
cmp again/model.h5 paper-three-3/model.h5
cmp again/history.csv paper-three-3/history.csv

export OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=lo
compare tcp-paper three.yaml 5 "${paper[@]}"
compare tcp-fast three.yaml 3 "${fast[@]}"
