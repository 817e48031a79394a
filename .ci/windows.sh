# A Windows wheel, cross-built by zig, then installed and tested by Windows' own Python under Wine.
# Arguments replace those for pytest.
source "$(dirname "$0")/common.sh"

work=$SCRATCH/windows
rm -rf "$work"
unset PYTHONPATH

step "the wheel"
conda_python win-64 "$OLDEST_PYTHON" "$work/python"
unpack_wheels "$OLDEST_PYTHON" win_amd64 "$work/headers" numpy
CFLAGS="-Werror -isystem $work/python/include -isystem $work/headers/numpy/_core/include" \
    LDFLAGS="-L$work/python/libs" build_wheel win-amd64 "$work/dist"
wheel=$(echo "$work"/dist/*-abi3-win_amd64.whl)

step "installing it"
# Wine is slow with files, so the libraries are unpacked from outside. There pip reads markers for
# Linux, so those that only Windows needs are named.
unpack_wheels "$OLDEST_PYTHON" win_amd64 "$work/python/Lib/site-packages" \
    "$wheel[test,store]" colorama tzdata

# Wine's C runtime lacks crealf, without which NumPy aborts. So Microsoft's is taken from conda.
export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=;ucrtbase=n,b'
export WINEPREFIX=$work/prefix WINEPATH=Z:$work/python/Library/bin WINEDEBUG=-all OPENBLAS_NUM_THREADS=1
rm "$work/python/DLLs/_wmi.pyd" # Wine's WMI aborts too, and Python can do without
trap 'wineserver --kill || true' EXIT
wine winecfg -v win10 &>"$work/wine.log"

# Python needs its standard streams to be pipes here.
windows() { : | wine "$work/python/$1" "${@:2}" 2>&1 | cat; }

windows python.exe -m pip --isolated install --quiet --no-compile --no-index --no-deps --force-reinstall \
    --no-warn-script-location "Z:$wheel"
windows python.exe -m pip check

step "the demo, the hashes and a share of the tests"
windows Scripts/lightpass.exe demo -o "Z:$work/demo.png"
test -s "$work/demo.png"
[ $# -gt 0 ] || set -- tests/rendering/test_{reproducibility,pictures}.py tests/base tests/scene \
    tests/portability/test_open_files.py
windows python.exe -m pytest -q -rfE -p no:cacheprovider "$@"
