# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, configures and builds.
#
#   CROSSTUNE_NO_INSTALL=1          never call apt or sudo
#   CROSSTUNE_WERROR=ON             treat warnings as errors, in a new build folder
#   CMAKE_BUILD_PARALLEL_LEVEL=N    build with N jobs

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
dashboard_dir=$root/clients/dashboard

use_preset() { preset=$1 build_dir=$root/build/$1; }
use_preset release

# A need is a command, a header or a word that `is_met` knows, then the package that brings it.
build_needs=(
    "${CXX:-g++}=g++"
    cmake=cmake
    ninja=ninja-build
    python3=python3
    'clang++=clang'
    clang-openmp=libomp-dev
    boost=boost
    CLI/CLI.hpp=libcli11-dev
    doctest/doctest.h=doctest-dev
    eigen3/Eigen/Core=libeigen3-dev
    fmt/core.h=libfmt-dev
    nlohmann/json.hpp=nlohmann-json3-dev
    openssl/evp.h=libssl-dev
    spdlog/spdlog.h=libspdlog-dev
    sqlite3.h=libsqlite3-dev
    utf8proc.h=libutf8proc-dev
    zlib.h=zlib1g-dev
    papi.h=libpapi-dev
    node=nodejs
    npm=npm
)
# shellcheck disable=SC2034 # for the scripts that source this file
test_needs=(
    curl=curl
    chromium=chromium
    python-jsonschema=python3-jsonschema
    python-numpy=python3-numpy
    python-venv=python3-venv
    python-library=libpython3-dev
    gfortran=gfortran
    pkg-config=pkgconf
    hip/hiprtc.h=libamdhip64-dev
    hipcc=hipcc
    rocm-bitcode=rocm-device-libs
    libclang=libclang-19-dev
    CL/cl.h=opencl-c-headers
    pocl=pocl-opencl-icd
    opencl-loader=ocl-icd-libopencl1
)
oldest_boost=1.81

say() { printf 'crosstune: %s\n' "$*" >&2; }

have() { command -v "$1" >/dev/null; }

# Whether a preprocessor condition holds: holds COMPILER CONDITION [FLAG]...
holds() {
    local prefix prefixes flags=("${@:3}")
    IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
    for prefix in "${prefixes[@]}"; do
        flags+=("-I$prefix/include")
    done
    printf '#if !(%s)\n#error\n#endif\n' "$2" | "$1" "${flags[@]}" -E -x c++ - &>/dev/null
}

# Looks for the thing itself, not for its package, so that modules, Spack and Conda count.
is_met() {
    local compiler=${CXX:-g++}
    case $1 in
    boost) holds "$compiler" "BOOST_VERSION >= ${oldest_boost/./0}00" -include boost/version.hpp ;;
    clang-openmp) holds clang++ '__has_include(<omp.h>)' -fopenmp ;;
    libclang) compgen -G '/usr/lib/llvm-*/include/clang-c/Index.h' >/dev/null ;;
    libfuzzer) compgen -G '/usr/lib/llvm-19/lib/clang/19/lib/linux/libclang_rt.fuzzer*' >/dev/null ;;
    python-jsonschema) python3 -c 'import jsonschema' 2>/dev/null || have jsonschema ;;
    python-numpy) /usr/bin/python3 -c 'import numpy' 2>/dev/null ;;
    python-venv) /usr/bin/python3 -c 'import ensurepip' 2>/dev/null ;;
    python-library) compgen -G '/usr/lib/*/libpython3*.so.1.0' >/dev/null ;;
    pocl) [[ -f /etc/OpenCL/vendors/pocl.icd ]] ;;
    opencl-loader) [[ $("$compiler" -print-file-name=libOpenCL.so.1) == /* ]] ;;
    rocm-bitcode) compgen -G '/usr/lib/*/amdgcn/bitcode/ocml.bc' >/dev/null ;;
    *.h | *.hpp | eigen3/*) holds "$compiler" "__has_include(<$1>)" ;;
    *) have "$1" ;;
    esac
}

# Prints the package of the default Boost if that is new enough, else of the oldest that is.
boost_package() {
    local package version
    have apt-cache || return 1
    for package in libboost-dev $(apt-cache pkgnames libboost1 | grep -Ex 'libboost1\.[0-9]+-dev' | sort -V); do
        version=$(LC_ALL=C apt-cache policy "$package" | awk '$1 == "Candidate:" { print $2 }')
        if [[ $version == [0-9]* ]] && dpkg --compare-versions "$version" ge "$oldest_boost"; then
            echo "$package"
            return
        fi
    done
    return 1
}

# Prints the packages, one a line, with `boost` replaced by this distribution's name for it.
apt_names() {
    local package
    for package; do
        if [[ $package != boost ]]; then
            echo "$package"
        elif ! boost_package; then
            say "Boost $oldest_boost or later is needed, and apt knows of no such package here."
            say "Debian 12, Ubuntu 24.04 and later have one (after apt-get update). Elsewhere,"
            say "install Boost in a folder of your own and add that to CMAKE_PREFIX_PATH."
        fi
    done
}

# A password is asked only of administrators: shared machines report anyone else who tries.
can_install() {
    [[ -z ${CROSSTUNE_NO_INSTALL:-} ]] && have apt-get || return 1
    ((EUID == 0)) && return
    have sudo || return 1
    [[ " $(id -nG) " =~ \ (sudo|admin|wheel)\  ]] && sudo -v && return
    sudo -n -l apt-get &>/dev/null
}

apt_get() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@"
}

install_packages() {
    local packages
    apt_get update || say "apt-get update failed; trying the package lists at hand"
    mapfile -t packages < <(apt_names "$@")
    ((${#packages[@]} > 0)) || return 0
    say "installing ${packages[*]}"
    # Versions of Boost and of libomp displace each other, and that is the user's decision.
    apt_get install -y --no-install-recommends --no-remove "${packages[@]}"
}

ask_for_packages() {
    local packages
    mapfile -t packages < <(apt_names "$@")
    ((${#packages[@]} > 0)) || return 0
    say "not found: ${packages[*]}"
    say "to install them on Debian or Ubuntu:"
    printf '\n    sudo apt-get update && sudo apt-get install --no-install-recommends %s\n\n' \
        "${packages[*]}" >&2
}

# Installs the packages of the needs that are not met. What cannot be installed is only reported,
# since CMake may find it elsewhere and one compiler is enough to tune with.
provide() {
    local need missing=() reported=$root/build/reported-missing
    for need; do
        is_met "${need%=*}" || missing+=("${need##*=}")
    done
    ((${#missing[@]} > 0)) || return 0
    if can_install; then
        install_packages "${missing[@]}" || ask_for_packages "${missing[@]}"
    elif [[ ! -x $build_dir/crosstune ]] || ! grep -qsxF "${missing[*]}" "$reported"; then
        ask_for_packages "${missing[@]}"
        echo "${missing[*]}" >>"$reported"
    fi
}

# The tests run Slurm from a folder of their own. Its packages bring services that systemd would
# start, so they are installed only where that does not run, as in a container.
provide_slurm() {
    [[ -d /run/systemd/system ]] ||
        provide sbatch=slurm-client /usr/sbin/{slurmctld=slurmctld,slurmd=slurmd,munged=munge} ps=procps
}

# The tests also compile with the oldest NVRTC that crosstune supports, and skip that without it.
provide_oldest_nvrtc() {
    local folder=$root/build/nvrtc-12.0
    if [[ -z ${CROSSTUNE_NO_INSTALL:-} && ! -e $folder/lib/libnvrtc.so.12 ]] && have micromamba; then
        micromamba create --quiet --yes --prefix "$folder" --override-channels -c conda-forge \
            cuda-nvrtc=12.0 cuda-cudart-dev=12.0 cuda-cccl=12.0 ||
            { rm -rf "$folder" && say "micromamba failed; going on without NVRTC 12.0"; }
    fi
}

# The tests of Numba, Triton and JAX kernels are skipped without these.
provide_python_tools() {
    local folder=$root/build/python-tools
    if [[ -z ${CROSSTUNE_NO_INSTALL:-} && ! -x $folder/bin/python ]] && have micromamba; then
        micromamba create --quiet --yes --prefix "$folder" --override-channels -c conda-forge \
            python=3.12 pip numpy pandas numba triton pytorch-cpu jax ||
            { rm -rf "$folder" && say "micromamba failed; going on without Numba, Triton and JAX"; }
    fi
}

has_node_packages() {
    [[ -f $dashboard_dir/node_modules/.package-lock.json &&
        ! $dashboard_dir/package-lock.json -nt $dashboard_dir/node_modules/.package-lock.json ]]
}

# Without these crosstune still builds, with a page that says how to get the dashboard. A machine
# with no network would wait for npm at every run, so a failure is not repeated for an hour.
provide_node_packages() {
    local failed=$root/build/npm-failed
    if has_node_packages || ! have npm || [[ -n $(find "$failed" -mmin -60 2>/dev/null) ]]; then
        return 0
    fi
    say "installing the dashboard's packages"
    # npm ci starts by deleting node_modules, which may have been copied here by hand.
    local staging=$root/build/npm
    mkdir -p "$staging"
    cp "$dashboard_dir"/{package.json,package-lock.json,.npmrc} "$staging"
    if (cd "$staging" && timeout 300 npm ci --include=dev --prefer-offline --loglevel=error \
        --fetch-retries=1 --fetch-retry-mintimeout=1000 --fetch-timeout=20000); then
        rm -rf "$dashboard_dir/node_modules"
        mv "$staging/node_modules" "$dashboard_dir"
    else
        touch "$failed"
        say "npm failed; going on without it. To try again: npm ci --prefix $dashboard_dir"
    fi
}

# Arguments go to CMake. With none, a build folder that is in order is left alone.
# shellcheck disable=SC2120 # .ci/run passes arguments
configure() {
    local tool cache=$build_dir/CMakeCache.txt
    for tool in cmake ninja; do
        have "$tool" || { say "cannot go on without $tool" && return 1; }
    done
    # CMake refuses the cache of a checkout that has been moved or copied.
    if [[ -f $cache && ! $(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$cache") -ef $root ]]; then
        rm -rf "$cache" "$build_dir/CMakeFiles" "$build_dir/build.ninja"
    fi
    if (($# > 0)) || [[ ! -f $cache || $root/CMakePresets.json -nt $build_dir/build.ninja ]]; then
        cmake --preset "$preset" --log-level=WARNING "$@"
    fi
}

# One job for each core, as far as there is a GiB of memory for each.
job_count() {
    local jobs bytes limit
    jobs=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
    bytes=$(($(awk '$1 == "MemAvailable:" { print $2 }' /proc/meminfo) * 1024))
    for limit in /sys/fs/cgroup{,"$(sed -n 's/^0:://p' /proc/self/cgroup)"}/memory.max \
        /sys/fs/cgroup/memory/memory.limit_in_bytes; do
        if [[ -r $limit && $(<"$limit") =~ ^[0-9]+$ ]] && ((BASH_REMATCH[0] < bytes)); then
            bytes=${BASH_REMATCH[0]}
        fi
    done
    ((bytes >> 30 >= jobs)) || jobs=$((bytes >> 30))
    echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs > 0 ? jobs : 1))}"
}

build() {
    cmake --build "$build_dir" --target "$1" --parallel "$(job_count)" |
        sed -u -e '/Re-checking globbed directories/d' -e '/Looking up the commit/d' \
            -e '/^ninja: no work to do/d'
}

# Runs a command in the checkout's root, one at a time, off the caller's standard input and output.
exclusively() (
    cd "$root" || exit
    mkdir -p build
    exec </dev/null >&2 9>build/lock
    # Some cluster file systems have no locks; the build goes on there without one.
    flock --nonblock --conflict-exit-code 75 9 2>/dev/null || if (($? == 75)); then
        say "waiting for another build in $root"
        flock 9
    fi
    "$@" 9>&-
)

# make_target TARGET [NEED]...
make_target() {
    provide "${build_needs[@]}" "${@:2}"
    provide_node_packages
    configure
    build "$1"
}
