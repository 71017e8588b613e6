#!/usr/bin/env bash
# The verdict of real runs, and the reports on one run and on a sweep.
# shellcheck source=tests/support/cli.sh
source "$(dirname "$0")/../support/cli.sh"

cat >line.yaml <<'EOF'
domain: {x: [0, 1]}
fields: {f: {}}
truth: {f: {mean: 1, std: 0.3, length: 0.5}}
train: {steps: 400}
groups: [{synthetic: {snapshots: 500, sensors: {f: 6}}}]
EOF

# cell FILE.csv ROW_PATTERN COLUMN: counted from the end, since texts may hold commas.
cell() {
    grep -F -- "$2" "$1" | awk -F, -v back="$3" '{print $(NF + 1 - back)}'
}

expect 0 "$pigan" train line.yaml --out '<b>&'
says stdout '^Verdict: good'
says '<b>&/report.html' '<h1>pigan: &#60;b&#62;&#38;</h1>'
! grep -Eq '<b>|<script|(src|href)=' '<b>&/report.html' || fail "the page has markup or links that it should not"
for figure in mean-and-band-of-f sample-paths-of-f spectrum-of-f distribution-of-f-at-x-0-6 w1-distance-in-training; do
    says "<b>&/figures/$figure.svg" '</svg>$'
    says "<b>&/figures/$figure.csv" '^series,'
done

sed 's/f:/"<b>\&, c":/g' line.yaml >named.yaml
expect 0 "$pigan" train named.yaml --out named --set train.steps=2
says named/figures/spectrum-of-b-c.svg '<title>Spectrum of &#60;b&#62;&#38;, c</title>'
! grep -rq '<b>' named/report.html named/figures/*.svg || fail "a field's name became markup"

# Ten steps of the paper's recipe learn nothing.
expect 0 on_ranks 2 "$pigan" train line.yaml --out untrained \
    --set 'train={recipe: paper, steps: 10, batch: 50, width: 8, critic_width: 8}'
says stdout '^Verdict: poor'
holds untrained/summary.json '.verdict == "poor" and .errors.f.mean > 0.3'
says untrained/report.html 'late generators'

# Seeds are pooled, and the one setting that differs names the cohorts.
for noise in 4 8; do
    for seed in 0 1; do
        expect 0 "$pigan" train line.yaml --out "=n$noise-$seed" --set train.steps=20 \
            --set "train.noise_dim=$noise" --set "train.seed=$seed"
    done
done
mkdir stopped && cp line.yaml stopped/run.yaml
expect 0 on_ranks 2 "$pigan" report ./=n* ./=n4-0/ stopped --out sweep
says stderr '^stopped: left out'
says stdout '^\| measure +\| noise_dim=4 +\| noise_dim=8 +\|'
says stdout '^\| seeds +\| 2 +\| 2 +\|'
says sweep/figures/all-runs.csv "^\"'=n8-1\",8,1,20,"
[[ $(wc -l <sweep/figures/all-runs.csv) == 5 ]] || fail "the table does not have four runs"
pooled=$(cell sweep/figures/pooled.csv '"noise_dim=8","error of std f' 3)
spread=$(cell sweep/figures/pooled.csv '"noise_dim=8","error of std f' 2)
holds ./=n8-0/summary.json "(100 * .errors.f.std - $pooled | fabs) * 2 * (2 | sqrt) - $spread | fabs < 1e-6"

before=$(fingerprint untrained)
refused 'nowhere: not the folder of a run' "$pigan" report untrained nowhere --out other
refused 'no run has finished' "$pigan" report stopped --out other
refused 'untrained: holds a run' "$pigan" report ./=n4-0 --out untrained
[[ ! -e other && $(fingerprint untrained) == "$before" ]] || fail "a refused report wrote something"
truncate --size=1000 untrained/measures.h5
refused 'untrained/measures.h5' on_ranks 2 "$pigan" report untrained --out other

# A rectangle gives maps; a field on its sides gives curves, and learnt constants and laws are held against their truth.
cat >plane.yaml <<'EOF'
domain: {x: [0, 2], y: [0, 1]}
fields: {b: {}, u: {}}
parameters: {r: 1}
functions: {d: {of: [u], positive: true}}
equation: -dx(d * dx(u)) - dy(d * dy(u)) = r
unknown: u
boundary: {xmin: u = b, xmax: u = b, ymin: dy(u) = 0, ymax: dy(u) = 0}
truth: {b: {mean: 1, std: 0.3, length: 1}, r: 2, d: 1 + u / 4}
mesh: 7
train: {steps: 2, batch: 16}
groups: [{synthetic: {snapshots: 60, sensors: {u: 3, b: [[0, 0.2], [0, 0.8], [2, 0.5]]}}}]
EOF
expect 0 "$pigan" train plane.yaml --out plane
for figure in mean-of-u error-of-the-standard-deviation-of-u mean-and-band-of-b-on-xmax learnt-d; do
    says "plane/figures/$figure.svg" '</svg>$'
done
says plane/figures/measures.csv '^"value of r",".* \(2\)"'
holds plane/summary.json '.errors | has("d") and has("r") and has("b on xmin")'
