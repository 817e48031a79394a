"""The CPU's tests of render state and of vertex and alpha functions, drawn on both devices."""

import pytest

from shader.test_custom_stages import *  # noqa: F403
from shader.test_grabs import *  # noqa: F403
from shader.test_render_state import *  # noqa: F403

pytestmark = pytest.mark.usefixtures("on_both_devices")
