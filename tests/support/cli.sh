# shellcheck shell=bash
# What the command-line tests share. A test sources this file with the program's path as its first argument, and then
# runs in an empty folder that is removed afterwards. It gets `pigan`, and `project` for the top of the checkout.
set -euo pipefail

project=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck disable=SC2034 # used by the tests
pigan=$(realpath "${1:-$project/build/pigan}")
# shellcheck source=scripts/ranks.sh
source "$project/scripts/ranks.sh"
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# expect STATUS COMMAND...: leaves the command's output in the files stdout and stderr.
expect() {
    local status=0
    "${@:2}" >stdout 2>stderr || status=$?
    ((status == $1)) || fail "status $status, not $1, from: ${*:2}"$'\n'"$(cat stdout stderr)"
}

# says FILE PATTERN: some line matches the extended regular expression.
says() {
    grep -Eq -- "$2" "$1" || fail "$1 does not say '$2':"$'\n'"$(cat "$1")"
}

# refused PATTERN COMMAND...: status 2, and exactly one message, which matches.
refused() {
    expect 2 "${@:2}"
    says stderr "^pigan: .*$1"
    [[ $(grep -c '^pigan: ' stderr) == 1 ]] || fail "more than one message:"$'\n'"$(cat stderr)"
}

# holds FILE.json CONDITION: a condition in jq's language.
holds() {
    jq --exit-status "$2" "$1" >/dev/null || fail "$1 does not satisfy $2:"$'\n'"$(cat "$1")"
}

# fingerprint FOLDER: changes if any file's name or contents do.
fingerprint() {
    find "$1" -type f -exec cksum {} + | sort
}
