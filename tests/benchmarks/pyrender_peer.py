"""pyrender as a second peer, called as its users call it.

It cannot draw our picture. It always shades with glTF's BRDF and 4x MSAA, keeps the four point
lights nearest to each object, and reads depth back too. So only its silhouette is checked.
"""

import numpy as np

from reference.inputs import View, lights_of


class Pyrender:
    def __init__(self):
        import pyrender
        from OpenGL import GL

        self._renderer = pyrender.OffscreenRenderer(1, 1)
        driver = GL.glGetString(GL.GL_RENDERER).decode()
        self.description = f"pyrender {pyrender.__version__}, {driver}"

    def prepare(self, job):
        renderer, converted = self._renderer, _converted(job.scene)
        renderer.viewport_width, renderer.viewport_height = job.scene.width, job.scene.height
        _, depth = renderer.render(converted)
        same = np.mean((depth > 0) == (job.scene.capture("object_id")["object_id"] >= 0))
        return lambda: renderer.render(converted)[0], {"same_pixels": float(same)}


def _converted(scene):
    import pyrender

    view = View(scene)
    converted = pyrender.Scene(bg_color=[*scene.background, 1.0], ambient_light=list(scene.ambient))
    camera = pyrender.PerspectiveCamera(np.radians(scene.camera.fov), znear=0.1)
    converted.add(camera, pose=view.world_from_view * (1, -1, -1, 1))
    for item in scene.objects:
        mesh, color = item.mesh, [*item.material.color, 1.0]
        material = pyrender.MetallicRoughnessMaterial(
            baseColorFactor=color, metallicFactor=0.0, roughnessFactor=0.5
        )
        part = pyrender.Primitive(
            mesh.vertices, mesh.normals, indices=mesh.faces, material=material
        )
        converted.add(pyrender.Mesh([part]), pose=item.transform)
    for light in lights_of(scene):
        pose = np.eye(4)
        pose[:3] = np.column_stack([light.frame().T * (1, 1, -1), light.position])
        kind = pyrender.DirectionalLight if light.kind == "directional" else pyrender.PointLight
        converted.add(kind(light.color / light.intensity, np.pi * light.intensity), pose=pose)
    return converted
