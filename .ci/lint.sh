# Format, lint and types.
source "$(dirname "$0")/common.sh"

ruff check .
ruff format --check .
mypy
find csrc tests -name '*.[ch]' -o -name '*.cu' | xargs clang-format --dry-run --Werror

python_headers=$(python -c 'import numpy, sysconfig
print("-isystem", numpy.get_include(), "-isystem", sysconfig.get_path("include"))')
zig_headers=$(python -c 'import ziglang; print(*ziglang.__path__)')/lib/libc/include
windows="--target=x86_64-windows-gnu -isystem $zig_headers/any-windows-any"
arm=--target=aarch64-linux-gnu
avx2="-mavx2 -mfma -mbmi -mbmi2 -mpopcnt"
avx512="$avx2 -mavx512f -mavx512bw -mavx512dq -mavx512vl"

# with FLAGS FILE...: prints a line of clang-tidy's arguments for each file.
with() {
    for file in "${@:2}"; do
        echo "$file -- -std=c11 -Icsrc $1 -Wall -Wno-psabi"
    done
}

# Kernels are the same text for every instruction set. Only the back ends of simd.h differ, so each
# of the others is checked through a few kernels that use most of it.
through=(csrc/raster/tile.c csrc/materials/interpreter.c csrc/frame/store.c)
{
    with "-DISA_NAME=avx2 -DISA_AVX2 $avx2" "${through[@]}"
    with "-DISA_NAME=avx512 -DISA_AVX512 $avx512" "${through[@]}"
    with "-DISA_NAME=neon -DISA_NEON $arm" "${through[@]}"
    with -DISA_NAME=generic csrc/{cuda,frame,materials,lights,raster,shade}/*.c
    with "$python_headers" csrc/{bake,binding,device,platform,scene}/*.c
    with "$arm" csrc/platform/cpu.c
    with "$windows" csrc/platform/system_windows.c
    with -Itests/portability $(find tests -name '*.c')
} | xargs -P "$(nproc)" -L 1 clang-tidy --quiet 2> >(grep -v 'warnings generated' >&2)
