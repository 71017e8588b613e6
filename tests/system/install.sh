#!/usr/bin/env bash
# Installs the last commit from a git URL and from its Debian package, and uses each outside the checkout.
# The package is unpacked in a scratch folder; with PIGAN_INSTALL_PACKAGE=yes, as root, dpkg installs and removes it.
# shellcheck source=tests/support/cli.sh
source "$(dirname "$0")/../support/cli.sh"

# use PREFIX
use() {
    local examples=$1/share/pigan library
    cd "$(mktemp -d -p "$scratch")"
    expect 0 on_ranks 2 "$1/bin/pigan" train "$examples/runs/forward.yaml" --out run --set train.steps=200
    holds run/summary.json '.finished and .errors.k.mean < 0.2'

    library=$(find "$1"/lib* -name libpigan.so)
    nm --dynamic --defined-only "$library" >symbols
    says symbols ' pigan_train$'
    ! grep -v ' pigan_' symbols || fail "the library exports more than pigan_*"

    read -ra flags <<<"$(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs pigan)"
    mpicc -std=c99 -Wall -Wextra -Wpedantic -Werror "$examples/examples/sample/sample.c" "${flags[@]}" -o sample
    expect 0 cmake -S "$examples/examples/sample" -B build -DCMAKE_PREFIX_PATH="$1"
    expect 0 cmake --build build

    # The library draws the paths that the program does.
    printf 'x\n0.25\n' >point.csv
    expect 0 "$1/bin/pigan" sample run --out paths.h5 --at point.csv --paths 3
    h5dump --noindex --format=%.9g --dataset=/k/values --output=values paths.h5 >/dev/null
    for program in ./sample build/sample; do
        expect 0 "$program" run
        cat stdout
        cut -d: -f2 stdout | cat - values | tr -d , | xargs |
            LC_ALL=C awk '{ for (i = 1; i <= 3; i++) gap += ($i - $(i + 3)) ^ 2; exit NF != 6 || !(gap < 1e-9) }' ||
            fail "$program and pigan sample differ: $(cat values)"
    done
    cd "$scratch"
}

git clone --quiet "file://$project" source
expect 0 cmake -S source -B source/build -DBUILD_TESTING=OFF
expect 0 cmake --build source/build --parallel "$(nproc)"
expect 0 cmake --install source/build --prefix "$scratch/prefix"
expect 0 cpack --config source/build/CPackConfig.cmake -B package
rm -rf source
use "$scratch/prefix"
rm -rf prefix

dpkg-deb --field package/pigan_*.deb Depends >depends
says depends 'libhdf5-openmpi'
if [[ ${PIGAN_INSTALL_PACKAGE-} == yes ]]; then
    dpkg --install package/pigan_*.deb
    trap 'dpkg --remove pigan; rm -rf "$scratch"' EXIT
    use /usr
else
    dpkg-deb --extract package/pigan_*.deb unpacked
    use "$scratch/unpacked/usr"
fi
