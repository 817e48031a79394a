# Sourced by each stage: strict mode, the repository root as working folder, and .venv on the PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

ROOT=$PWD
SCRATCH=${SCRATCH:-${TMPDIR:-/tmp}/lightpass-ci}
mkdir -p "$SCRATCH"
export PATH=$ROOT/.venv/bin:$PATH
export LIGHTPASS_ASSETS=${LIGHTPASS_ASSETS:-$(dirname "$ROOT")/shared/assets}
export CC=${CC:-ccache gcc} # the same sources are built many times
export PIP_DISABLE_PIP_VERSION_CHECK=1
