#!/usr/bin/env bash
# The fit command: its files, its agreement across ranks, users' own data, and its refusals.
# shellcheck source=tests/support/cli.sh
source "$(dirname "$0")/../support/cli.sh"

helmholtz=("$project/runs/helmholtz.yaml" --set mesh=17)

expect 0 "$pigan" fit "${helmholtz[@]}" --out one
holds one/summary.json '.iterations <= 15 and .steps == .iterations and .seconds_per_step > 0 and .ranks == 1'
holds one/summary.json '(.parameters.a - 5 | fabs) < 1e-6 and (.parameters.h | fabs) < 1e-6 and .undetermined == []'
says one/history.csv '^iteration,seconds,loss,misfit,"a"'
says one/report.html 'standard error'
says stdout "raise 'mesh'"
refused 'holds a fit' "$pigan" sample one --out paths.h5

# The fitted field is valid data, and the resolved run file a valid run file.
expect 0 on_ranks 2 "$pigan" fit one/run.yaml --set "groups=[{data: $PWD/one/fit.h5}]" --out again
holds again/summary.json '.readings == 289 and (.parameters.b - 2 | fabs) < 1e-6 and .ranks == 2'
refused 'fit.h5' "$pigan" fit again/run.yaml --out one

# Two experiments on one rank, and on three, where two ranks share one experiment's Jacobian.
aquifer=("$project/runs/conductivity.yaml" --set mesh=17 --set fit.width=6 --set fit.iterations=4)
expect 0 "$pigan" fit "${aquifer[@]}" --out serial
expect 0 on_ranks 3 "$pigan" fit "${aquifer[@]}" --out spread
holds spread/summary.json "(.function_errors.k / $(jq .function_errors.k serial/summary.json) - 1 | fabs) < 1e-5"
says spread/functions/k.csv '^"x","y","k"$'
says stdout 'still improving after 4 iterations'
expect 0 "$pigan" fit "${aquifer[@]}" --set fit.method=penalty --out serial
expect 0 on_ranks 2 "$pigan" fit "${aquifer[@]}" --set fit.method=penalty --out spread
holds spread/summary.json "(.misfit / $(jq .misfit serial/summary.json) - 1 | fabs) < 1e-5"

# Repeated readings with gaps, and a sensor that was never read. The means are those of u = 3 x (1 - x).
printf 'name,field,x\nA,u,0.25\nB,u,0.5\nC,u,0.7\n' >sensors.csv
printf 'A,B,C\n0.5525,0.75,\n0.5725,,NA\n,0.75,\n' >readings.csv
cat >rod.yaml <<'END'
domain: {x: [0, 1]}
fields: {u: {}}
parameters: {f: 1}
equation: -dx(dx(u)) = f
unknown: u
boundary: {all: u = 0}
groups: [{data: readings.csv, sensors: sensors.csv, sensor_noise: {u: 0.01}}]
END
expect 0 on_ranks 2 "$pigan" fit rod.yaml --out rod
holds rod/summary.json '.readings == 2 and (.parameters.f - 6 | fabs) < 1e-8 and .verdict == "good"'
holds rod/summary.json '(.standard_errors.f - 0.01 / (2 * (0.09375 * 0.09375 + 0.125 * 0.125) | sqrt) | fabs) < 1e-8'
expect 0 "$pigan" check rod.yaml
says stdout 'for .pigan fit.'

before=$(fingerprint rod)
refused 'xmax is missing' "$pigan" fit rod.yaml --out rod --set 'boundary={xmin: u = 0}'
refused 'singular' "$pigan" fit rod.yaml --out rod --set 'boundary={all: dx(u) = 0}'
refused 'starting values.*singular' on_ranks 2 "$pigan" fit rod.yaml --out rod --set 'equation=(f - 1) * dx(dx(u)) = 1'
refused 'starting values.*Newton' "$pigan" fit rod.yaml --out rod --set 'equation=-dx(dx(u)) = 9 * f * exp(u)'
refused "random field 'f'" "$pigan" fit rod.yaml --out rod --set 'fields={u: {}, f: {}}' --set 'parameters={a: 1}'
refused 'nothing to fit' "$pigan" fit rod.yaml --out rod --set 'parameters={}' --set 'equation=dx(dx(u)) = 1'
[[ $(fingerprint rod) == "$before" ]] || fail "a refused fit changed the folder"

mkdir trained
echo weights >trained/model.h5
refused 'model.h5' "$pigan" fit rod.yaml --out trained

# From here the first full step makes the diffusivity negative. A parameter that really is so must still get there.
cat >river.yaml <<'EOF'
domain: {x: [0, 12]}
fields: {c: {}}
parameters: {d: 1, r: 0.1}
equation: -d * dx(dx(c)) + 4 * dx(c) + r * c = 2
unknown: c
boundary: {xmin: c = 9, xmax: dx(c) = 0}
truth: {d: 5, r: 0.4}
groups: [{synthetic: {sensors: {c: [1, 2.5, 4, 6, 9, 12]}}, sensor_noise: {c: 0.001}}]
EOF
expect 0 "$pigan" fit river.yaml --out river
holds river/summary.json '.parameters | (.d - 5 | fabs) < 0.3 and (.r - 0.4 | fabs) < 0.01'
expect 0 on_ranks 2 "$pigan" fit river.yaml --out river --set truth.r=-0.05 --set parameters.d=4
holds river/summary.json '.converged and (.parameters.r + 0.05 | fabs) < 0.002'
