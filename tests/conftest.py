import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def assets():
    """The folder of real models and environments, which the repository does not hold."""
    if "LIGHTPASS_ASSETS" not in os.environ:
        pytest.skip("set LIGHTPASS_ASSETS to the folder of sample assets")
    return Path(os.environ["LIGHTPASS_ASSETS"])
