# shellcheck shell=bash
# Installing packages and building. Source this file from the top of the checkout.

BUILD_PACKAGES=(gcc libc6-dev cmake ninja-build pkg-config openmpi-bin libopenmpi-dev libhdf5-openmpi-dev
    libopenblas-dev liblapacke-dev libyaml-dev libjansson-dev librandom123-dev)
[[ $(uname -m) != x86_64 ]] || BUILD_PACKAGES+=(libxsmm-dev) # optional, and packaged for no other processor
# shellcheck disable=SC2034 # used by the scripts that source this one
TEST_PACKAGES=(check hdf5-tools jq procps)

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ||
        dpkg-query --show --showformat='${db:Status-Status} ${Provides},\n' | grep "^installed.* $1[ ,]" >/dev/null
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages NAME...: those that are missing. Elsewhere than on Debian or Ubuntu, CMake names what it lacks.
install_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER [CMAKE_OPTION...]: a folder that is already configured keeps its generator.
configure() {
    local folder=$1 generator=()
    shift
    if [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then
        generator=(-G Ninja)
    fi
    cmake -S . -B "$folder" "${generator[@]}" --log-level=WARNING "$@" >&2
}

# build FOLDER [TARGET...]
build() {
    cmake --build "$1" --parallel "$(nproc)" ${2:+--target "${@:2}"} >&2
}
