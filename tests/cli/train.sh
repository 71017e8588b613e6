#!/usr/bin/env bash
# What a training run writes and prints, and what check foretells.
# shellcheck source=tests/support/training.sh
source "$(dirname "$0")/../support/training.sh"

expect 0 on_ranks 2 "$pigan" train three.yaml --out run --set train.steps=450
for file in model.h5 checkpoint.h5 run.yaml history.csv summary.json report.html; do
    [[ -s run/$file ]] || fail "run/$file was not written"
done
says stdout '^Trained 450 steps'
says stderr '^step 450/450 +loss G .* steps/s .* left$'
[[ $(grep -c '^recipe fast, physics solver' stderr) == 1 ]] || fail "the notice must come once: $(cat stderr)"
! grep -q $'\r' stderr || fail "a log got a progress bar"
! grep -Eq '(steps|batch|noise_dim|physics|precision): auto' run/run.yaml || fail "run.yaml is not resolved"
holds run/summary.json '.finished and .steps == 450 and .ranks == 2 and .failed_solves == 0 and .errors.u.std > 0'
holds run/summary.json '.verdict | IN("good", "caution", "poor")'
holds run/summary.json '.phase_seconds | all(.generator, .physics, .critic, .communication, .io; . > 0)'
holds run/summary.json '(.phase_seconds | .generator + .physics + .critic) < .seconds_per_step * .steps'
[[ $(tail -n +2 run/history.csv | cut -d, -f1 | xargs) == "$(seq 3 3 450 | xargs)" ]] || fail "the history's steps are wrong"

expect 0 "$pigan" train three.yaml --out constant --set train.steps=3 --set 'parameters={a: 0.1}' --set truth.a=0.1 \
    --set 'equation=-a * dx(k * dx(u)) = f'
holds constant/summary.json '.parameters.a | . > 0.05 and . < 0.2 and . != 0.1'

fastest=fp32
if grep -qw avx512_bf16 /proc/cpuinfo && grep -q AuthenticAMD /proc/cpuinfo; then fastest=bf16; fi
says run/run.yaml "precision: $fastest"

# A model trained in bf16 gives the same paths wherever it is sampled.
half=(one.yaml --set train.steps=20 --set train.precision=bf16 --set train.width=64)
expect 0 "$pigan" train "${half[@]}" --out half
says stderr 'with bf16 for|bf16 .* not available here; using fp32'
expect 0 env PIGAN_PRODUCT=emulated-bf16 "$pigan" train "${half[@]}" --out emulated
holds emulated/summary.json '.kernels | startswith("emulated bf16")'
! cmp -s <(h5dump -d weights half/model.h5 | tail -n +2) <(h5dump -d weights emulated/model.h5 | tail -n +2) ||
    holds half/summary.json '.kernels | startswith("bf16")'
expect 0 env PIGAN_PRODUCT=emulated-bf16 "$pigan" sample emulated --out there.csv --paths 5 --grid 5
expect 0 "$pigan" sample emulated --out here.csv --paths 5 --grid 5
cmp there.csv here.csv || fail "sampling depends on bf16"

refused "truth: .*raise 'truth.mesh'" "$pigan" synth one.yaml --out fast.h5 --set truth.mesh=null \
    --set 'equation=-0.004 * dx(dx(u)) + k * dx(u) = f'

expect 0 "$pigan" synth one.yaml --out one.h5 --set groups.0.synthetic.sensors.u=null
for generator in separable pointwise; do
    expect 0 "$pigan" train one.yaml --out "open-$generator" --set 'groups=[{data: one.h5}]' --set train.steps=2 \
        --set 'boundary={xmin: u = 0}' --set train.generator=$generator
    says stderr 'physics is induced: the boundary condition on xmax is missing'
done
says stderr 'warning: The data may leave u undetermined'
holds open-separable/summary.json '.errors | has("k") and (has("u") | not)'

expect 0 "$pigan" train one.yaml --out hasty --set train.physics=induced --set train.steps=2
says stdout "Warning: The network for u is off the equation's solution"

printf '%s\n' name,field,x a,k,0 b,f,0 c,u,0 >sensors.csv
printf '%s\n' a,b,c NA,NA,NA NA,NA,NA NA,NA,NA >blank.csv
printf '%s\n' a,b,c NA,1,NA NA,NA,NA NA,NA,NA >once.csv
refused 'blank.csv: every reading .* is missing' "$pigan" check one.yaml \
    --set 'groups=[{data: blank.csv, sensors: sensors.csv}]'
expect 0 "$pigan" check one.yaml --set 'groups=[{data: once.csv, sensors: sensors.csv}]'
says stdout 'leave k undetermined'
says stdout 'leave the spread of f undetermined'

expect 0 script --quiet --return --command "'$pigan' train one.yaml --out terminal --set train.steps=5" /dev/null </dev/null
says stdout $'\r''\[#+\] step 5/5'

expect 1 on_ranks 2 "$pigan" train one.yaml --out diverged --set train.recipe=paper --set train.rate=1e300 \
    --set train.steps=50
says stderr '^pigan: .*(not finite|NaN)'
[[ ! -e diverged/model.h5 ]] || fail "a failed run left a model"

expect 0 "$pigan" check three.yaml --ranks 5
says stdout '^ +noise_dim: [0-9]+$'
says stdout '^  group 0: ranks? 0'
says stdout '^  group 2: ranks? ([0-9]-)?4; 40 snapshots of 1 sensor'
says stdout '^Predicted time and memory'
says stdout '^ +5 .* MB  <-$'
says stdout '^ +1024 .* MB$'
refused 'batch' "$pigan" check one.yaml --set train.bacth=3
refused 'at most 8192 sensors' "$pigan" check one.yaml --set groups.0.synthetic.sensors.f=9000
