# The README's test command. Everything is installed, so a skipped test is a fault.
source "$(dirname "$0")/common.sh"

python3 run.py test --durations=15 --junit-xml="$SCRATCH/tests.xml"
if grep -q '<skipped' "$SCRATCH/tests.xml"; then
    echo "Tests were skipped; the summary above names them." >&2
    exit 1
fi
