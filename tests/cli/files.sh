#!/usr/bin/env bash
# synth and sample from the command line: their output is valid input, and bad input costs no file.
# shellcheck source=tests/support/cli.sh
source "$(dirname "$0")/../support/cli.sh"

cp "$project/runs/forward.yaml" run.yaml
small=(--set groups.0.synthetic.snapshots=50)
measured=(--set truth=null --set groups.0.synthetic=null)
brief=(--set train.steps=2)

# The same snapshots give the same paths: drawn in place, read from HDF5, or read from a table.
expect 0 on_ranks 2 "$pigan" synth run.yaml --out data.h5 "${small[@]}"
says stdout '50 snapshots at 36 sensors'
expect 0 on_ranks 3 "$pigan" synth run.yaml --out data.csv "${small[@]}"
expect 0 "$pigan" train run.yaml --out drawn "${brief[@]}" "${small[@]}"
expect 0 "$pigan" train run.yaml --out hdf "${brief[@]}" "${measured[@]}" --set groups.0.data=data.h5
expect 0 "$pigan" train run.yaml --out table "${brief[@]}" "${measured[@]}" --set groups.0.data=data.csv \
    --set groups.0.sensors=data.sensors.csv
for run in drawn hdf table; do
    expect 0 "$pigan" sample $run --out $run.h5 --paths 20
    cmp drawn.h5 $run.h5 || fail "$run gives other paths"
done

printf 'well;X\r\nA;-0,5\r\nB;1\r\n' >wells.csv
expect 0 on_ranks 2 "$pigan" sample hdf --out risk.csv --at wells.csv --paths 500 --derive 'flux=-k * dx(u)' \
    --exceed u=1000 --quantiles 0.5
says stdout '^P\(u > 1000 at any of the points\) = 0 \(95% interval 0 to 0.007624\)'
says risk.csv '^field,x,mean,mean_error,std,q0.5,u>1000,'
says risk.csv '^u,1,0,0,0,0,0,0,0,0,1$'
says risk.csv '^flux,-0.5,'

printf 'x\n2\n' >outside.csv
ln -s data.h5 link.h5
before=$(fingerprint . | grep -v ' ./std')
refused 'would replace' "$pigan" sample hdf --out ./hdf/../data.h5
refused 'would replace' "$pigan" sample hdf --out hdf/model.h5
refused 'would replace' "$pigan" sample table --out data.csv
refused 'would replace' "$pigan" sample hdf --out wells.csv --at wells.csv
refused 'would replace' "$pigan" synth run.yaml --out run.yaml
refused 'ordinary file' "$pigan" sample drawn --out hdf
refused 'ordinary file' "$pigan" sample drawn --out link.h5
refused 'no model.h5' "$pigan" sample . --out hdf.h5
refused 'outside.csv:2: x = 2 is outside' on_ranks 2 "$pigan" sample hdf --out hdf.h5 --at outside.csv
refused 'column 4' "$pigan" sample hdf --out hdf.h5 --derive 'g=k *'
refused 'not finite' "$pigan" sample hdf --out hdf.h5 --derive 'g=log(-k)' --summary
refused 'the disk has' "$pigan" sample hdf --out hdf.h5 --paths 1e12 --grid 10001
refused 'at most' "$pigan" sample hdf --out hdf.h5 --grid 1e9
refused 'nothing to write' "$pigan" synth run.yaml --out hdf.h5 "${measured[@]}" --set groups.0.data=data.h5
[[ $(fingerprint . | grep -v ' ./std') == "$before" ]] || fail "a refused command changed a file"
