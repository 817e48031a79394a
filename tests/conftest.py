import gc
import os
from pathlib import Path

import pytest

# The workers inherit this. Idle BLAS threads would spin on each other's cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish(session):
    """The libraries and the tests stay for good, so the collector need not walk them again."""
    gc.freeze()
    # Hypothesis cannot see that a frozen object holds its generator.
    session.config.addinivalue_line("filterwarnings", "ignore:It looks like `register_random`")


def pytest_unconfigure():
    gc.unfreeze()  # or extension modules report their objects as leaked


@pytest.fixture(scope="session")
def assets():
    """The folder of real models and environments, which the repository does not hold."""
    if "LIGHTPASS_ASSETS" not in os.environ:
        pytest.skip("set LIGHTPASS_ASSETS to the folder of sample assets")
    return Path(os.environ["LIGHTPASS_ASSETS"])


@pytest.fixture(scope="session")
def llvmpipe():
    """An OpenGL context on Mesa's software driver."""
    pytest.importorskip("moderngl")
    from reference.gl_resources import create_llvmpipe_context

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GALLIVM_PERF", "no_quad_lod")  # or four pixels share one mipmap level
        try:
            context = create_llvmpipe_context()
        except Exception as error:  # glcontext raises nothing more specific
            pytest.skip(f"needs Mesa's llvmpipe through EGL: {error}")
    yield context
    context.release()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Skip a test that reaches a feature whose extra is not installed. CI allows no skips."""
    try:
        return (yield)
    except ImportError as error:
        if str(error).startswith("this feature needs"):
            pytest.skip(str(error))
        raise


@pytest.fixture(scope="session")
def bake_extra():
    for module in ("embreex", "scipy", "xatlas"):
        pytest.importorskip(module)
