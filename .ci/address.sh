# The core's tests under AddressSanitizer and UBSan. Arguments replace those for pytest.
source "$(dirname "$0")/common.sh"

checks="-fsanitize=address,undefined -shared-libasan -fno-sanitize-recover=all"
CC="ccache clang" CFLAGS="-Werror $checks -gline-tables-only" build_variant address --debug

# Python leaks by design at exit; tests/robustness/test_leaks.py looks for ours. Filling new memory
# turns a read of something never written into a wrong picture.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:max_malloc_fill_size=1000000000
export UBSAN_OPTIONS=print_stacktrace=1
runtime=$(clang -print-file-name="libclang_rt.asan-$(uname -m).so")

# A report is written straight to the terminal, since it ends the process.
sanitized() { LD_PRELOAD=$runtime setarch -R python -m pytest -q --capture=sys -m "not resources" "$@"; }

if [ $# -gt 0 ]; then
    sanitized "$@"
    exit
fi
# Mesa is not built for the sanitizers, and NVRTC cannot find its own libraries under them.
sanitized -n 2 "${CORE_TESTS[@]}" -k "not test_opengl_ and not nvrtc"
for isa in $(LD_PRELOAD=$runtime setarch -R python -c 'import lightpass; print(*lightpass.info()["available_isas"][:-1])'); do
    LIGHTPASS_ISA=$isa sanitized -n 2 tests/robustness/test_fuzz_*.py tests/rendering/test_rasterizer.py
done
