"""`python -m lightpass` is the `lightpass` command."""

from ._cli import main

raise SystemExit(main())
