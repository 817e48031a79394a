# The committed hashes on 64-bit Arm: cross-compiled, and run by an Arm Python in qemu-user.
source "$(dirname "$0")/common.sh"

work=$SCRATCH/arm64
rm -rf "$work"
conda_python linux-aarch64 "$NEWEST_PYTHON" "$work/python"
unpack_wheels "$NEWEST_PYTHON" manylinux_2_28_aarch64 "$work/site" numpy lark pcpp

headers="-isystem $work/python/include/python$NEWEST_PYTHON -isystem $work/site/numpy/_core/include"
_PYTHON_HOST_PLATFORM=linux-aarch64 CC="ccache aarch64-linux-gnu-gcc" CFLAGS="-Werror $headers" build_variant neon

# On qemu's default processor, which has every extension, NumPy's matrix products come out wrong.
for isa in neon generic; do
    LIGHTPASS_ISA=$isa PYTHONPATH=$PYTHONPATH:$work/site \
        qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$work/python/lib" \
        "$work/python/bin/python3" tests/rendering/test_reproducibility.py >"$work/$isa.json" &
done
wait

python - "$work" <<'PYTHON'
import json, pathlib, sys

committed = json.loads(pathlib.Path("tests/rendering/hashes.json").read_text())
for isa in ("neon", "generic"):
    report = json.loads(pathlib.Path(sys.argv[1], f"{isa}.json").read_text())
    found = {name: set(hashes) for name, hashes in report["hashes"].items()}
    assert report["isa"] == isa
    assert found == {name: {value} for name, value in committed.items()}, (isa, found)
    print(f"arm64 {isa}: {len(found)} scenes have their committed hashes")
PYTHON
