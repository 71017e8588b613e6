# shellcheck shell=bash
# Small training runs, for the tests of the outer loop. Source this file in place of cli.sh.
# shellcheck source=tests/support/cli.sh
source "$(dirname "${BASH_SOURCE[0]}")/cli.sh"

cat >one.yaml <<'EOF'
domain: {x: [-1, 1]}
fields: {k: {positive: true}, f: {}, u: {}}
equation: -0.1 * dx(k * dx(u)) = f
unknown: u
boundary: {all: u = 0}
truth:
  k: {mean: 0, std: 0.3, length: 0.8, transform: exp}
  f: {mean: 0.5, std: 0.15, length: 0.6}
train: {batch: 34, width: 16, depth: 2, critic_width: 16, critic_depth: 2}
groups:
  - {synthetic: {snapshots: 101, sensors: {k: 5, f: 6, u: 2}}, independent: [k, f]}
EOF
cat one.yaml - >three.yaml <<'EOF'
  - {synthetic: {snapshots: 67, sensors: {k: 3, u: 7}}, weight: 2}
  - {synthetic: {snapshots: 40, sensors: {u: [0.3]}}, critic_width: 8}
EOF

# wait_for COMMAND...: until it succeeds, for at most a minute.
wait_for() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited in vain for: $*"
        sleep 0.01
    done
}

# descendants PID: parents before their children.
descendants() {
    local child
    for child in $(pgrep -P "$1"); do
        echo "$child"
        descendants "$child"
    done
}

values_of() {
    h5dump --noindex --format=%.9g --dataset="/$2/values" --output=values.txt "$1" >/dev/null
    tr -cs '[:alnum:].+-' '\n' <values.txt | grep .
}

# same_paths RUN RUN: each field's sample paths agree to 1e-4 of their root mean square.
same_paths() {
    local run field
    for run in "$@"; do
        [[ -e $run.h5 ]] || expect 0 "$pigan" sample "$run" --out "$run.h5" --paths 20 --grid 9
    done
    for field in k f u; do
        values_of "$1.h5" "$field" >first.txt
        values_of "$2.h5" "$field" >second.txt
        paste first.txt second.txt | LC_ALL=C awk '
            /nan|inf/ { broken = 1 }
            { size += $1 * $1; if (($1 - $2) ^ 2 > gap) gap = ($1 - $2) ^ 2 }
            END { printf "%.1e\n", sqrt(gap * NR / size); exit broken || NR != 180 || !(gap <= 1e-8 * size / NR) }' >gap ||
            fail "$field differs between $1 and $2 by $(cat gap) of its size"
        echo "$1 against $2: $field differs by $(cat gap)"
    done
}
