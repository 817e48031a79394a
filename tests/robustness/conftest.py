import pytest


@pytest.fixture(scope="session")
def bake_extra():
    for module in ("embreex", "scipy", "tqdm", "xatlas"):
        pytest.importorskip(module)
