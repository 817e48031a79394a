# Each way of installing with pip, on the newest Python, in an environment outside the checkout.
source "$(dirname "$0")/common.sh"

work=$SCRATCH/installs
rm -rf "$work"
unset PYTHONPATH
export PIP_QUIET=2 PIP_NO_COMPILE=1

# The extras for users, less `unity` and `metrics`, whose libraries have no wheels for it yet.
EXTRAS=notebook,store,cluster,cuda,hdr,probes,bake,draco

install() { "$work/python/bin/python" -m pip --python "$work/user/bin/python" install "$@"; }

# demo_runs PYTHON LAUNCHER
demo_runs() (
    cd "$work"
    rm -f demo.png
    "$2" demo -o demo.png
    "$1" - "$ROOT/python" <<'PYTHON'
import pathlib, sys
import lightpass, numpy, PIL.Image

package = pathlib.Path(lightpass.__file__).parent
assert package.is_relative_to(pathlib.Path.cwd()), package
for folder, _, names in pathlib.Path(sys.argv[1]).walk():
    if folder.name != "__pycache__" and folder.suffix != ".egg-info":
        for name in names:
            assert (package.parent / folder.relative_to(sys.argv[1]) / name).is_file(), name
assert numpy.asarray(PIL.Image.open("demo.png")).std() > 10
assert lightpass.sweep(lightpass.Scene(), ambient=[0, 1]).sizes["ambient"] == 2
print("Python", sys.version.split()[0], "and NumPy", numpy.__version__, "run the demo")
PYTHON
)

step "a wheel from the sdist"
conda_python linux-64 "$NEWEST_PYTHON" "$work/python"
"$work/python/bin/python" -m pip install build
"$work/python/bin/python" -m build --outdir "$work/dist" . >"$work/build.log" 2>&1 ||
    { tail -n 40 "$work/build.log"; exit 1; }
wheel=$(echo "$work"/dist/*-cp"${OLDEST_PYTHON/./}"-abi3-*.whl)
abi3audit --strict "$wheel"
tar -x -f "$work"/dist/*.tar.gz -C "$work"

step "that wheel on Python $OLDEST_PYTHON"
python -m pip install --no-deps --target "$work/oldest" "$wheel"
PYTHONPATH=$work/oldest demo_runs python "$work/oldest/bin/lightpass"

step "a plain install from a git URL"
"$work/python/bin/python" -m venv --without-pip "$work/user"
install "git+file://$ROOT"
demo_runs "$work/user/bin/python" "$work/user/bin/lightpass"

step "the wheel with extras, and the sdist's tests that the readme stage has not passed"
install --no-deps --force-reinstall "$wheel"
install "$wheel[test,$EXTRAS]"
cd "$work"/lightpass-*/
PYTHONPATH=$ROOT/.ci ../user/bin/python -m pytest -n "$(nproc)" "${ON_NEWEST_PYTHON[@]}" --ignore tests/gpu
