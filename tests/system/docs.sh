#!/usr/bin/env bash
# Runs the ```sh blocks of the manual's pages, each page in one shell, in a copy of the checkout's examples.
# Commands that need a cluster, the network or long runs stand in ```console blocks.
# shellcheck source=tests/support/cli.sh
source "$(dirname "$0")/../support/cli.sh"

if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export PATH=${pigan%/*}:$PATH

# The reference pages start from a trained run.
expect 0 "$pigan" train "$project/runs/forward.yaml" --out trained --set train.steps=100

for page in tutorial api cluster sampling report; do
    mkdir -p "$page/out/runs"
    cp -r trained "$page/out/forward"
    cp -r trained "$page/out/runs/forward"
    cp -r "$project"/{examples,include,runs,scripts,slurm} "$page"
    ln -s "${pigan%/*}" "$page/build"
    # shellcheck disable=SC2016 # Markdown's fences
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "$project/docs/$page.md" >"$page.sh"
    [[ -s $page.sh ]] || fail "docs/$page.md has no commands"
    expect 0 env --chdir="$page" bash -euxo pipefail "../$page.sh" </dev/null
    echo "docs/$page.md: its commands ran"
done
