#!/usr/bin/env python3
"""Build lightpass into .venv, if it has changed, and then run it from there.

python3 run.py demo [options]          draw the built-in scene to demo.png
python3 run.py test [pytest options]   run the tests, on every core
python3 run.py render MODEL [options]  draw a model file
python3 run.py install [extra ...]     only install, with these extras of pyproject.toml
"""

import sys

if sys.version_info < (3, 14):  # noqa: UP036 - this is how older Pythons are told
    sys.exit("lightpass needs Python 3.14 or newer; this is " + sys.version.split()[0])

import hashlib
import importlib.util
import os
import subprocess
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*command: object, cwd: Path = ROOT) -> None:
    status = subprocess.call([str(word) for word in command], cwd=cwd)
    if status:
        sys.exit(status)


def pip_install(*arguments: object) -> None:
    quietly = ("--quiet", "--disable-pip-version-check")
    run(PYTHON, "-m", "pip", "install", *quietly, *arguments)


def is_done(step: str, inputs: str) -> bool:
    stamp = VENV / f"{step}.stamp"
    return stamp.exists() and stamp.read_text(encoding="utf-8") == inputs


def mark_done(step: str, inputs: str) -> None:
    (VENV / f"{step}.stamp").write_text(inputs, encoding="utf-8")


def create_environment() -> None:
    inputs = f"{ROOT.as_uri()} {sys.version_info[:2]}"  # an environment cannot be moved
    if is_done("environment", inputs) and PYTHON.exists():
        return
    if not importlib.util.find_spec("ensurepip"):
        sys.exit(
            "this Python lacks ensurepip: install python3-venv and python3-dev (Debian, Ubuntu)"
        )
    is_stale = (VENV / "environment.stamp").exists()
    if is_stale or not PYTHON.exists():  # one that the user made is kept, with what it holds
        venv.create(VENV, symlinks=os.name != "nt", clear=is_stale)
    subprocess.run([PYTHON, "-m", "ensurepip"], check=True, stdout=subprocess.DEVNULL)
    mark_done("environment", inputs)


def build() -> None:
    sources = [ROOT / "pyproject.toml", ROOT / "setup.py", *sorted(ROOT.glob("csrc/*/*.[ch]*"))]
    inputs = hashlib.sha256(b"\0".join(path.read_bytes() for path in sources)).hexdigest()
    extensions = [*ROOT.glob("python/*/_core*.so"), *ROOT.glob("python/*/_core*.pyd")]
    if not (is_done("build", inputs) and extensions):
        print("Building lightpass into .venv. This takes a few minutes.", flush=True)
        pip_install("--editable", ROOT)
        mark_done("build", inputs)


def requirements_of(extra: str) -> list[str]:
    """List an extra's libraries. Asking pip for `.[extra]` would compile everything again."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    if extra == "all":
        return [found for name in extras for found in requirements_of(name)]
    if extra not in extras:
        sys.exit(f"an extra must be one of all, {', '.join(extras)}; got {extra!r}")
    requirements = []
    for requirement in extras[extra]:
        if requirement.startswith("lightpass["):
            for name in requirement.removeprefix("lightpass[").removesuffix("]").split(","):
                requirements += requirements_of(name.strip())
        else:
            requirements.append(requirement)
    return requirements


def install(*extras: str) -> None:
    wanted = {extra: requirements_of(extra) for extra in extras}
    create_environment()
    build()
    for extra, requirements in wanted.items():
        if not is_done(f"extra-{extra}", repr(requirements)):
            print(f"Installing the libraries for {extra!r}.", flush=True)
            pip_install(*requirements)
            mark_done(f"extra-{extra}", repr(requirements))


def main(command: str = "", *arguments: str) -> None:
    if command == "install":
        install(*arguments)
    elif command == "test":
        install("test")
        # Each of the tests' many processes would otherwise compile all that it imports.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        run(PYTHON, "-m", "pytest", "-n", os.process_cpu_count(), "--dist=worksteal", *arguments)
    elif command in ("demo", "render"):
        install()
        run(PYTHON, "-m", "lightpass", command, *arguments, cwd=Path.cwd())
    else:
        print(__doc__)
        sys.exit(0 if command in ("-h", "--help") else 2)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
