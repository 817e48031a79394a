"""What a frame costs, as OpenGL counts it while it draws Unity's passes one by one.

Occlusion queries count each pass, and blending that adds 1 counts each pixel. It knows nothing of
discards, and reads only the objects' geometry, blend modes and sides.
"""

import moderngl
import numpy as np

from .inputs import Geometry, View, is_blended, lights_of
from .tiers import classify

_VERTEX = """#version 330
uniform mat4 clip_from_object;
in vec3 position;
void main() { gl_Position = clip_from_object * vec4(position, 1); }"""
_FRAGMENT = """#version 330
out float one;
void main() { one = 1; }"""


def count(context, scene, near, far):
    """Return the (H, W) buffers by name, and the fragments of each pass."""
    view, lights, size = View(scene), lights_of(scene), (scene.width, scene.height)
    program = context.program(_VERTEX, _FRAGMENT)
    depths = context.depth_renderbuffer(size)
    targets = {
        name: context.framebuffer(context.texture(size, 1, dtype="f4"), depths)
        for name in ("depth_complexity", "overdraw", "add")
    }
    for target in targets.values():
        target.clear()

    def draw(item, name, depth_test, writes_depth=False):
        targets[name].use()
        targets[name].depth_mask = writes_depth
        culling = 0 if item.material.double_sided else moderngl.CULL_FACE
        context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND | culling)
        context.blend_func, context.depth_func = (moderngl.ONE, moderngl.ONE), depth_test
        context.front_face = "cw" if np.linalg.det(item.transform) > 0 else "ccw"
        matrix = view.clip_from_world(near, far) @ item.transform
        program["clip_from_object"].write(np.float32(matrix.T).tobytes())
        corners = context.buffer(np.float32(item.mesh.vertices[item.mesh.faces]).tobytes())
        with context.query(samples=True) as query:
            context.vertex_array(program, [(corners, "3f", "position")]).render()
        return query.samples

    def order(item):
        distance = np.linalg.norm(Geometry(scene, item).center - view.eye)
        return is_blended(item), -distance if is_blended(item) else distance

    by_pass = np.zeros(1 + len(lights), int)
    for item in sorted(scene.objects, key=order):
        draw(item, "depth_complexity", "1")
        by_pass[0] += draw(item, "overdraw", "<=", writes_depth=not is_blended(item))
        tiers = classify(scene, lights, item, Geometry(scene, item).bounds)
        for index in range(len(tiers.add_passes)):
            by_pass[1 + index] += draw(item, "add", "<=")

    buffers = {
        name: np.frombuffer(target.read(components=1, dtype="f4"), np.float32).reshape(size[::-1])
        for name, target in targets.items()
    }
    buffers["fragments"] = buffers.pop("add") + buffers["overdraw"]
    context.gc()
    return buffers, np.trim_zeros(by_pass, "b")
