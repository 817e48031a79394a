# The README's two commands as a new user runs them: in a new clone, on the newest Python, with no
# extra. There is no compiler on the PATH, so zig's Clang builds the core, as it does on Windows.
source "$(dirname "$0")/common.sh"

work=$SCRATCH/readme
rm -rf "$work"
mkdir -p "$work/bin"
conda_python linux-64 "$NEWEST_PYTHON" "$work/python"
ln -s "$work/python/bin/python3" "$work/bin"
git clone --quiet "$ROOT" "$work/clone"
cd "$work/clone"

as_a_user() { env -u CC -u CXX -u LIGHTPASS_ASSETS PATH="$work/bin" "$@"; }

step "the demo"
as_a_user CFLAGS=-Werror python3 run.py demo
test -s demo.png

step "the tests, which must skip what needs an extra"
rm -f "$PASSED_TESTS"
as_a_user PYTHONPATH="$ROOT/.ci" python3 run.py test "${ON_NEWEST_PYTHON[@]}"
