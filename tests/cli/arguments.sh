#!/usr/bin/env bash
# Help, the version, and bad command lines.
# shellcheck source=tests/support/cli.sh
source "$(dirname "$0")/../support/cli.sh"

expect 0 "$pigan" --version
says stdout '^pigan [0-9]+\.[0-9]+\.[0-9]+$'
for command in train sample report fit synth check; do
    expect 0 "$pigan" --help
    says stdout "^  $command "
    expect 0 "$pigan" "$command" --help
    says stdout "^Usage: .*pigan $command "
done
expect 0 on_ranks 2 "$pigan" --version
[[ $(wc -l <stdout) == 1 ]] || fail "each rank printed the version"

refused 'give a command' "$pigan"
refused "'trian' is not a command" "$pigan" trian
refused '--out is missing' "$pigan" train run.yaml
refused 'an argument is missing' "$pigan" check
refused "unexpected argument 'b.yaml'" "$pigan" check a.yaml b.yaml
refused "no option '--paths'" "$pigan" train run.yaml --out run --paths 3
refused '--out needs a value' "$pigan" train run.yaml --out
refused "whole number .* not '2.5'" "$pigan" sample run --out paths.h5 --paths 2.5
refused "whole number .* not 'nan'" "$pigan" check run.yaml --ranks nan
refused 'give one of them' "$pigan" sample run --out paths.h5 --grid 3 --at points.csv

# Each rank's own status, which mpirun would otherwise hide behind the first.
# shellcheck disable=SC2016 # the inner shell expands these
expect 0 on_ranks 3 sh -c '"$0" train absent.yaml --out run; echo "status $?"' "$pigan"
[[ $(grep -c '^status 2$' stdout) == 3 && $(grep -c '^pigan: absent.yaml' stderr) == 1 ]] ||
    fail "three statuses and one message were expected: $(cat stdout stderr)"
[[ ! -e run ]] || fail "bad input left a folder behind"
