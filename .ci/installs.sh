# Each way of installing, in a new environment outside the checkout. Between them they cover the
# oldest libraries that pyproject.toml allows, on Python 3.11, and the newest Python and NumPy.
source "$(dirname "$0")/common.sh"

work=$SCRATCH/installs
rm -rf "$work"
mkdir -p "$work"
unset PYTHONPATH
export PIP_QUIET=1 PIP_NO_COMPILE=1

# demo_runs ENVIRONMENT
demo_runs() (
    cd "$work/$1"
    bin/lightpass demo -o demo.png
    bin/python - <<'PYTHON'
import pathlib, sys
import lightpass, numpy, PIL.Image

package = pathlib.Path(lightpass.__file__).parent
assert package.is_relative_to(sys.prefix), package
for name in ("py.typed", "_core.pyi", "_display/viewport.js", "../pytest_lightpass/py.typed"):
    assert (package / name).is_file(), name
assert numpy.asarray(PIL.Image.open("demo.png")).std() > 10
print("Python", sys.version.split()[0], "and NumPy", numpy.__version__, "run the demo")
PYTHON
)

# With only the test extra, so this also shows that tests skip when they need another.
# tests_pass ENVIRONMENT
tests_pass() (
    cd "$work"/lightpass-*/
    "$work/$1/bin/python" -m pytest -q -rfE -n 2 -m "not resources" --ignore tests/robustness
)

python -m venv "$work/tools"
"$work/tools/bin/pip" install build abi3audit
"$work/tools/bin/python" -m build --outdir "$work/dist" . >"$work/build.log" 2>&1 ||
    { tail -n 40 "$work/build.log"; exit 1; }
sdist=$(echo "$work"/dist/*.tar.gz)
wheel=$(echo "$work"/dist/*-cp311-abi3-*.whl)
"$work/tools/bin/abi3audit" --strict "$wheel"
tar -x -f "$sdist" -C "$work"

echo "--- the wheel, with the oldest libraries"
oldest=$(python -c 'import tomllib
project = tomllib.load(open("pyproject.toml", "rb"))["project"]
print(*(name.replace(">=", "==") for name in project["dependencies"]))')
python -m venv "$work/oldest"
"$work/oldest/bin/pip" install "$wheel[test]" $oldest
demo_runs oldest
tests_pass oldest

echo "--- the same wheel, on the newest Python"
micromamba create --quiet --yes --prefix "$work/python" --channel conda-forge python
"$work/python/bin/python" -m venv "$work/newest"
"$work/newest/bin/pip" install "$wheel[test]"
demo_runs newest
tests_pass newest

echo "--- the sdist, built on the newest Python"
"$work/python/bin/python" -m venv "$work/sdist"
"$work/sdist/bin/pip" install --no-cache-dir "$sdist"
demo_runs sdist

echo "--- a git URL"
python -m venv "$work/git"
"$work/git/bin/pip" install --no-cache-dir "git+file://$ROOT"
demo_runs git

echo "--- run.py, on Debian's own Python without ensurepip or headers"
git clone --quiet "$ROOT" "$work/clone"
cd "$work/clone"
/usr/bin/python3 - demo <<'PYTHON'
import runpy, sys, sysconfig

sys.modules["ensurepip"] = None
sysconfig.get_path = lambda name, *rest, get=sysconfig.get_path, **options: (
    "/nonexistent" if name == "include" and not options else get(name, *rest, **options)
)
runpy.run_path("run.py", run_name="__main__")
PYTHON
test -s demo.png -a -d .venv/python3-pip-whl -a -d .venv/libpython3.11-dev
