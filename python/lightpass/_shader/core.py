"""The numbers by which csrc/scene/program.h knows operations, inputs and uniforms."""

from .. import _engine


def _sizes(listing: str) -> dict[str, int]:
    return {name: int(size) for name, size in (entry.split(":") for entry in listing.split())}


def _numbered(sizes: dict[str, int]) -> dict[tuple[str, int], int]:
    components = ((name, k) for name, size in sizes.items() for k in range(size))
    return {component: number for number, component in enumerate(components)}


_operations, _inputs, _uniforms, _attributes, _roles, _kinds = _engine.program_names()

OPERATIONS = {name: number for number, name in enumerate(_sizes(_operations))}
INPUT_SIZES, UNIFORM_SIZES = _sizes(_inputs), _sizes(_uniforms)
INPUTS, UNIFORMS = _numbered(INPUT_SIZES), _numbered(UNIFORM_SIZES)
ATTRIBUTES, ROLES, PASS_KINDS = _attributes.split(), _roles.split(), _kinds.split()

FIRST_AMBIENT_UNIFORM = UNIFORMS["unity_AmbientSky", 0]
FIRST_LIGHT_UNIFORM = UNIFORMS["_WorldSpaceLightPos0", 0]
FIRST_REGISTER = len(INPUTS)
FIRST_CONSTANT = FIRST_REGISTER + _engine.MAX_REGISTERS
