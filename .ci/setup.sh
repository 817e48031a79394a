# Installs Debian's tools, then lightpass by the README's first command, then every extra.
source "$(dirname "$0")/common.sh"

packages=(
    ccache gcc g++ git
    libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libegl-dev libgl-dev libglu1-mesa # OpenGL
    glslang-tools spirv-cross                                                     # HLSL for OpenGL
    chromium                                                                      # the live view
    clang libclang-rt-dev                                                         # sanitizers
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user                         # NEON
    wine wine64                                                                   # Windows
    llvm                                                                          # macOS's binaries
)
apt-get -qq update
DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${packages[@]}" >/dev/null

python3 run.py demo -o "$SCRATCH/demo.png"
python3 run.py install all
