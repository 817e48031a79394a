"""Draws every object shader under some folders, and compares it with glslang and llvmpipe.

    python -m benchmarks.shader_survey --includes UNITY/CGIncludes --sheets OUT FOLDER...

Run it in tests/. Each folder is a project's root. `--includes` are Unity's own, for glslang.

For the table in docs/fidelity.md: of the 7 tutorial shaders that differ, 2 are mistranslated on
their way to OpenGL, 2 divide by a projector's matrix that no script has set, and 3 look the same.
Unity's own that are refused are mostly for trees, terrain, sprites and particles; the one that
differs has a Vertex pass, which the comparison does not draw. Six more could not be compared:
glslang or OpenGL refuses three tutorial shaders, and gives no usable picture for the three Standard
ones.
"""

import argparse
import os
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import lightpass as lp
from lightpass._shader.shaderlab.source import decode, without_comments
from reference import gl_resources, glslang, inputs, unity_passes
from support.shader_stage import SHADERS, SKY, ripples, stage

# Image effects, skies and the editor's helpers are not drawn on objects.
NOT_FOR_OBJECTS = re.compile(
    r'Shader\s*"(Hidden|Skybox)/|\bvert_img\b|ZTest\s+Always.*ZWrite\s+Off|ZWrite\s+Off.*ZTest\s+Always',
    re.IGNORECASE | re.DOTALL,
)
PRELUDE = """
#define SHADER_API_GLCORE 1
#define SHADER_API_DESKTOP 1
#define UNITY_VERSION 201941
#define UNITY_PBS_USE_BRDF1 1
#define UNITY_ENABLE_DETAIL_NORMALMAP 1
#include "HLSLSupport.cginc"
#undef CBUFFER_START
#undef CBUFFER_END
#define CBUFFER_START(name)
#define CBUFFER_END
#include "UnityShaderVariables.cginc"
#include "UnityShaderUtilities.cginc"
#define _Object2World unity_ObjectToWorld
#define _World2Object unity_WorldToObject
#define _LightMatrix0 unity_WorldToLight
"""
PICTURE = ripples(filter="bilinear")
BACKDROP = unity_passes.Material(SHADERS / "Backdrop.shader")
SIZE, COLUMNS, ROWS = (160, 120), 10, 8


def dressed(path, root):
    """Return a shader's material, with a picture in each texture, and no black colour."""
    maps = {"texture": PICTURE, "cube": SKY}
    material = unity_passes.Material(path, root=root)
    material.values = {p.name: maps[p.kind] for p in material.shader.properties if p.kind in maps}
    for each in material.shader.properties:
        if (
            re.search("bump|normal", f"{each.name} {each.default}", re.IGNORECASE)
            and each.kind == "texture"
        ):
            material.values[each.name] = PICTURE.replace(image=PICTURE.image[..., :3])
        elif each.kind == "color" and not any(each.default[:3]):
            material.values[each.name] = (0.7, 0.5, 0.3, 1.0)
    material.keywords = tuple(material.for_lightpass()._keywords)  # with those of its toggles
    return material


def plain_copy(folder, scratch):
    """Return a copy of a folder's shaders as glslang can read them: in UTF-8, with no mark."""
    copy = Path(tempfile.mkdtemp(dir=scratch))
    for path in folder.rglob("*"):
        if path.suffix in (".shader", ".cginc", ".cg", ".hlsl"):
            target = copy / path.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(decode(path.name, path.read_bytes()).text + "\n", "utf-8")
    return copy


def compare(context, includes, scene, materials, image):
    kinds = {
        s.kind if s.program or s.kind != "pass" else "" for s in materials[0].subshader.children
    }
    if not kinds or not kinds <= {"pass", "grabpass"}:
        return "not all vertex and fragment programs", None
    try:
        with np.errstate(invalid="ignore"):
            floats = unity_passes.render(context, scene, materials, includes, PRELUDE)
            expected = inputs.to_uint8(scene, floats)
    except (glslang.Refusal, unity_passes.moderngl.Error) as error:
        print(materials[0].path.name, *re.findall(r"(?i)error: .*", str(error))[:1], flush=True)
        return "refused by glslang or OpenGL", None
    share = np.mean(np.abs(image.astype(int) - expected).max(axis=-1) <= 1)
    grade = "99.9% or more" if share >= 0.999 else "99% or more" if share >= 0.99 else "under 99%"
    return f"agreeing on {grade}", None if share >= 0.999 else expected


def save_sheets(tiles, folder, stem):
    for start in range(0, len(tiles), COLUMNS * ROWS):
        page = tiles[start : start + COLUMNS * ROWS]
        sheet = Image.new("RGB", (SIZE[0] * COLUMNS, SIZE[1] * -(-len(page) // COLUMNS)))
        for k, (name, image) in enumerate(page):
            corner = (k % COLUMNS * SIZE[0], k // COLUMNS * SIZE[1])
            sheet.paste(Image.fromarray(image), corner)
            ImageDraw.Draw(sheet).text(corner, name[-30:])
        sheet.save(folder / f"{stem}-{start // (COLUMNS * ROWS)}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--includes", type=Path)
    parser.add_argument("--sheets", type=Path)
    parser.add_argument("--match", default="", help="a pattern for the files' names")
    options = parser.parse_args()
    os.environ["GALLIVM_PERF"] = "no_quad_lod"
    context = gl_resources.create_llvmpipe_context() if options.includes else None
    counts, seconds, drawn, differing = Counter(), [], [], []
    scratch = tempfile.TemporaryDirectory()
    copies = {folder: plain_copy(folder, scratch.name) for folder in options.folders}
    for root, path in [(f, p) for f in options.folders for p in sorted(f.rglob("*.shader"))]:
        text = without_comments(decode(path.name, path.read_bytes()).text)
        if NOT_FOR_OBJECTS.search(text) or not re.search(options.match, path.name):
            continue
        counts["object shaders"] += 1
        try:
            start = time.process_time()
            materials = [*[dressed(path, root)] * 3, BACKDROP]
            ours = [*[materials[0].for_lightpass()] * 3, BACKDROP.for_lightpass()]
            scene = stage(ours, width=SIZE[0], height=SIZE[1], time=1.7)
            image = scene.render(threads=1)
            seconds.append(time.process_time() - start)
        except Exception as error:
            cause = str(error).split("\n")[0].split(": ", 1)[-1]
            cause = cause if isinstance(error, lp.ShaderError) else f"A FAULT: {error!r}"
            counts[f"refused: {cause}"] += 1
            print(f"{path.name}: {cause}", flush=True)
            continue
        counts["drawn"] += 1
        drawn.append((path.stem, image))
        if context:
            materials[0].path = copies[root] / path.relative_to(root)
            verdict, expected = compare(context, options.includes, scene, materials, image)
            counts[f"drawn, {verdict}"] += 1
            if expected is not None:
                differing += [(path.stem, image), (verdict, expected)]
                print(f"{path.name}: {verdict}", flush=True)
    print(*(f"{count:5} {what}" for what, count in sorted(counts.items())), sep="\n")
    print("seconds to compile and draw, median, 90% and most:", np.quantile(seconds, [0.5, 0.9, 1]))
    if options.sheets:
        save_sheets(drawn, options.sheets, "drawn")
        save_sheets(differing, options.sheets, "differing")


if __name__ == "__main__":
    main()
