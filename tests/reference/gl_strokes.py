"""Unlit points, lines and triangles in OpenGL, with the least shader that shows their colours."""

import moderngl
import numpy as np

import lightpass as lp

from .inputs import View, color_of, fractions

_VERTEX = """#version 330
uniform mat4 clip_from_object;
in vec3 in_position, in_color;
out vec3 color;
void main() { gl_Position = clip_from_object * vec4(in_position, 1.0); color = in_color; }"""
_FRAGMENT = """#version 330
in vec3 color;
out vec4 pixel;
void main() { pixel = vec4(color, 1.0); }"""
_MODES = {
    lp.Points: (moderngl.POINTS, 1),
    lp.Lines: (moderngl.LINES, 2),
    lp.Mesh: (moderngl.TRIANGLES, 3),
}


def drawer(context, scene):
    """Return a call that draws a gamma scene, whose camera has finite planes, as 8-bit RGBA."""
    view, size = View(scene), (scene.width, scene.height)
    samples = scene.samples if view.is_multisampled else 0
    target = context.framebuffer(
        context.texture(size, 4, samples=samples), context.depth_renderbuffer(size, samples=samples)
    )
    resolved = context.framebuffer(context.texture(size, 4)) if samples else target
    program = context.program(_VERTEX, _FRAGMENT)
    clip_from_world = view.clip_from_world(view.near, view.far)
    draws = [
        (
            _vertex_array(context, program, scene, item),
            np.float32(clip_from_world @ item.transform).T.tobytes(),
            getattr(item.mesh, "size", getattr(item.mesh, "width", 1)),
        )
        for item in scene.objects
    ]
    image = np.empty((scene.height, scene.width, 4), np.uint8)

    def draw():
        target.use()
        target.clear(*color_of(scene, scene.background), 1)
        context.enable_only(moderngl.DEPTH_TEST)
        context.depth_func = "<"
        for vertex_array, matrix, width in draws:
            program["clip_from_object"].write(matrix)
            context.point_size = context.line_width = width
            vertex_array.render()
        if samples:
            context.copy_framebuffer(resolved, target)
        resolved.read_into(image, components=4)
        return image[::-1] if samples else image

    return draw


def _vertex_array(context, program, scene, item):
    mesh, (mode, corners) = item.mesh, _MODES[type(item.mesh)]
    colors = np.ones((len(mesh.vertices), 3)) * color_of(scene, item.material.color)
    if mesh.colors is not None:
        colors *= fractions(mesh.colors, decode=False)[:, :3]
    rows = context.buffer(np.hstack([mesh.vertices, colors], dtype=np.float32))
    indices = None if corners == 1 else context.buffer(mesh.faces[:, :corners].copy())
    content = [(rows, "3f 3f", "in_position", "in_color")]
    return context.vertex_array(program, content, indices, mode=mode)
