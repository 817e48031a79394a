"""Diffuse scenes on Mitsuba 3's path tracer."""

import mitsuba as mi
import numpy as np

mi.set_variant("scalar_rgb")


def render(scene, eye, target, samples, sky=None):
    """Return the mean over each whole pixel. `sky` is the path of an environment."""
    film = {"type": "hdrfilm", "width": scene.width, "height": scene.height}
    sensor = {
        "type": "perspective",
        "fov": scene.camera.fov,
        "to_world": mi.ScalarTransform4f().look_at(eye, target, (0, 1, 0)),
        "film": film | {"rfilter": {"type": "box"}},
        "sampler": {"type": "multijitter", "sample_count": samples},
    }
    parts = {"type": "scene", "integrator": {"type": "path"}, "sensor": sensor}
    parts |= {f"shape{index}": _mesh(item) for index, item in enumerate(scene.objects)}
    if sky:
        parts["sky"] = {"type": "envmap", "filename": str(sky)}
    return np.array(mi.render(mi.load_dict(parts)))


def _mesh(item):
    properties = mi.Properties()
    reflectance = {"type": "rgb", "value": list(item.material.color)}
    properties["bsdf"] = mi.load_dict({"type": "diffuse", "reflectance": reflectance})
    if any(item.material.emission):
        radiance = {"type": "rgb", "value": list(item.material.emission)}
        properties["emitter"] = mi.load_dict({"type": "area", "radiance": radiance})
    properties["face_normals"] = True
    mesh = mi.Mesh(properties)
    vertices = item.mesh.vertices @ item.transform[:3, :3].T + item.transform[:3, 3]
    mesh.from_fields(item.mesh.faces.astype(np.uint32), vertices.astype(np.float32))
    return mesh
