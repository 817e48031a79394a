# Sourced by each stage: strict mode, the repository root as working folder, and .venv on the PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

ROOT=$PWD
SCRATCH=${SCRATCH:-${TMPDIR:-/tmp}/lightpass-ci}
mkdir -p "$SCRATCH"
export PATH=$ROOT/.venv/bin:$PATH
export LIGHTPASS_ASSETS=${LIGHTPASS_ASSETS:-$(dirname "$ROOT")/shared/assets}
export CC=${CC:-ccache gcc} CXX=${CXX:-ccache g++} # the same sources are built many times
export PIP_DISABLE_PIP_VERSION_CHECK=1

# Each test process, of hundreds, would otherwise compile its libraries again.
unset PYTHONDONTWRITEBYTECODE

NEWEST_PYTHON=3.15
OLDEST_PYTHON=$(cat .python-version)

# On the newest Python each test runs once, in whichever stage can first run it. Left out are those
# that time or fuzz, and the slow ray casting, which the tests stage has held the same source to.
export PASSED_TESTS=$SCRATCH/passed.txt
ON_NEWEST_PYTHON=(
    -q -rfE -p each_test_once -m "not resources"
    --ignore tests/robustness --ignore tests/rendering/test_shadow_agreement.py
)

# The tests that exercise the C code hardest, and need no extra.
CORE_TESTS=(
    tests/robustness tests/files/test_creases.py tests/shader/test_custom_{programs,shading}.py
    tests/gpu/test_{blending,memory,programs,render_state,same_bytes,staging,strokes}.py
    tests/scene tests/inspection/test_classification.py
    tests/rendering/test_{lighting,passes,pictures,rasterizer,reproducibility}.py
    tests/rendering/test_{costs,interpolation,lobes,points_and_lines}.py
)

step() { echo "--- $1 (at $SECONDS s)"; }

# build_variant NAME: builds a copy of the package with the CC and CFLAGS that are set, apart from
# the checkout's own build, and makes it the one that Python imports.
build_variant() {
    export PYTHONPATH=$SCRATCH/$1
    rm -rf "$PYTHONPATH"
    mkdir -p "$PYTHONPATH"
    tar -c -C python --exclude='*.so' --exclude='*.egg-info' . | tar -x -C "$PYTHONPATH"
    python setup.py --quiet build_ext --build-lib "$PYTHONPATH" --build-temp "$SCRATCH/$1.objects" "${@:2}"
}

# build_wheel PLATFORM FOLDER: cross-builds a wheel, as pip would build it on that platform.
build_wheel() {
    rm -rf "$2" build/{lib,bdist}."$1"*
    _PYTHON_HOST_PLATFORM=$1 python -m pip wheel --quiet --no-deps --no-build-isolation --wheel-dir "$2" .
}

# conda_python PLATFORM VERSION FOLDER [OPTION...]: unpacks conda-forge's Python for any platform.
conda_python() {
    rm -rf "$3"
    micromamba create --quiet --yes --channel conda-forge --platform "$1" --prefix "$3" "${@:4}" "python=$2"
}

# unpack_wheels VERSION PLATFORM FOLDER REQUIREMENT...: installs libraries for another Python.
unpack_wheels() {
    python -m pip install --quiet --no-compile --no-warn-conflicts --only-binary :all: \
        --python-version "$1" --platform "$2" --target "$3" "${@:4}"
}
