"""Makes each of the core's allocations fail in turn."""

import itertools

from lightpass import _core
from robustness.studio import fingerprint


def fail_each_allocation(prepare):
    """`prepare` returns new work. After a failure, that same work must go on to succeed."""
    expected = fingerprint(prepare()())
    failures = 0
    for successes in itertools.count():
        work = prepare()
        _core.fail_allocation(successes)
        try:
            found = work()  # the core can do without some allocations, which only save time
        except MemoryError:
            found = None
        finally:
            has_failed = _core.fail_allocation(-1) < 0
        assert found is not None or has_failed
        failures += found is None
        assert fingerprint(work() if found is None else found) == expected
        if not has_failed:
            return failures
