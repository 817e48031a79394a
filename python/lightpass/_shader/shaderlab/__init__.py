"""The front end for Unity's shaders: ShaderLab here, and its programs in hlsl/."""

from pathlib import Path

from ..description import Shader
from .adjustments import with_packed_normals
from .files import Files
from .passes import Gatherer, chosen_subshader, queue_of, with_subshaders
from .source import decode
from .structure import read_shader


def read(
    source: str | bytes, name: str, folder: Path | None, root: Path | None, files: dict[str, bytes]
) -> Shader:
    """Return a shader whose passes compile on demand.

    `name` is for messages. The files that it names are taken from `files`, or else are read, from
    `folder` or `root`, into `files`.
    """
    file = decode(name, source)
    shader = read_shader(file)
    named_files = Files(file, folder, root, files)
    shader = with_subshaders(shader, named_files)
    passes = Gatherer(named_files).passes(shader)
    subshader = chosen_subshader(shader)
    properties = list({each.name: each for each in reversed(shader.properties)}.values())[::-1]
    words = frozenset(named_files.words)
    if not words.isdisjoint(("wy", "ag")):
        normal_maps = {each.name for each in properties if each.is_normal_map}
        passes = [with_packed_normals(each, normal_maps) for each in passes]
    return Shader(shader.name, properties, passes, queue_of(subshader), dict(subshader.tags), words)
