#!/usr/bin/env bash
# tests/fuzz/run.sh [SECONDS [PARSER...]]: fuzzes each parser for that long (600 by default). Needs Clang with
# libFuzzer. The corpora, and any input that fails, stay in build-fuzz/.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-600}
parsers=("${@:2}")
((${#parsers[@]})) || parsers=(expression run_file table)

cmake -S . -B build-fuzz -DCMAKE_C_COMPILER=clang >/dev/null
cmake --build build-fuzz --target "${parsers[@]/#/fuzz_}" >/dev/null
cd build-fuzz
mkdir -p corpus/{expression,run_file,table}
echo '-dx(k * dx(u)) - dy(d * dy(u)) + a^2 * sin(pi * x) / exp(y) = sqrt(abs(tanh(log(1.5e3))))' >corpus/expression/seed
find ../runs -name '*.yaml' -exec cp {} corpus/run_file \;
printf '%s\n' 'domain: {x: [0, 1]}' 'fields: {u: }' 'groups: [&a {data: a.csv, sensors: b.csv, fill_value: 1}, {<<: *a},' \
    '  {data: "a.h5:/b", rows: auto, datasets: {u: {x: a, values: b}}}]' '!groups.1.weight=2' >corpus/run_file/seed
printf 'title\n\n"a";É;note\r\nm;m;\r\n1,5;NA;"two\nlines"\r\n# note\n-2e3;1.234;\n' >corpus/table/semicolons
printf '# a é\n1.5 nan\n12345678901234567890.5 1e-30\n' >corpus/table/spaces

# MPI keeps memory to the end, which is not the parsers' doing.
for parser in "${parsers[@]}"; do
    ASAN_OPTIONS=detect_leaks=$([[ $parser == table ]] && echo 0 || echo 1) \
        "tests/fuzz/fuzz_$parser" -max_total_time="$seconds" -timeout=5 -max_len=4096 -verbosity=0 \
        -print_final_stats=1 -artifact_prefix="$parser-" "corpus/$parser"
done
