# The wheel that python.org's Python builds on a Mac, with both architectures. Nothing here can run
# it, so the check is that it links.
source "$(dirname "$0")/common.sh"

work=$SCRATCH/macos
rm -rf "$work"
CONDA_OVERRIDE_OSX=11.0 conda_python osx-arm64 "$OLDEST_PYTHON" "$work/python" --no-deps
unpack_wheels "$OLDEST_PYTHON" macosx_14_0_arm64 "$work/headers" numpy

headers="-isystem $work/python/include/python$OLDEST_PYTHON -isystem $work/headers/numpy/_core/include"
CC=zig CFLAGS="-Werror $headers" build_wheel macosx-10.15-universal2 "$work/dist"
python -m zipfile --extract "$work"/dist/*-abi3-macosx_*_universal2.whl "$work/wheel"

for architecture in x86_64 arm64; do
    llvm-nm --arch=$architecture "$work/wheel/lightpass/_core.abi3.so" >"$work/symbols"
    grep -q ' T _PyInit__core$' "$work/symbols"
    # macOS leaves missing symbols to the loader, so the linker has not complained of ours.
    if grep ' U lp_' "$work/symbols"; then
        exit 1
    fi
    echo "macOS $architecture links"
done
