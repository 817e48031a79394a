"""Surface shaders: the passes that Unity generates around `surf` and a lighting function."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .. import ir
from ..description import BLEND_FACTORS, LightMode, Pass, State
from .files import Files
from .hlsl import syntax
from .hlsl.stages import Stage
from .hlsl.types import Record, Type, bases_of
from .hlsl.values import Value, rebase
from .pragmas import Keywords, Pragma
from .program import Program, Unit
from .render_state import blending
from .source import Excerpt, File, read_built_in, whole

_PRELUDE = whole(File("prelude", '#include "SurfaceShader.cginc"', built_in=True))
_FLAGS = frozenset(
    "addshadow fullforwardshadows noshadow noambient novertexlights nolightmap nodynlightmap "  # noqa: SIM905
    "nodirlightmap nofog nometa noforwardadd nolppv noshadowmask softvegetation interpolateview "
    "halfasview approxview dualforward dithercrossfade keepalpha noinstancing exclude_path "
    "alpha alphatest decal vertex finalcolor finalprepass finalgbuffer".split()
)
# The factors of the base pass, and the source's factor in add passes.
_BLENDS = {
    "fade": ("SrcAlpha", "OneMinusSrcAlpha", "SrcAlpha"),
    "premul": ("One", "OneMinusSrcAlpha", "One"),
    "add": ("One", "One", "One"),
}
_VERTEX_INPUTS = {
    "worldPos": "o.worldPos",
    "screenPos": "ComputeScreenPos(o.pos)",
    "worldRefl": "reflect(-UnityWorldSpaceViewDir(o.worldPos), o.worldNormal)",
}


class Surface(Program):
    """One generated pass. surface.hlsl has its code, and this class tells that what to call."""

    def __init__(self, excerpts: Sequence[Excerpt], light_mode: LightMode, files: Files) -> None:
        super().__init__(excerpts, excerpts[-1].place, light_mode, files)
        pragma = self.pragma("surface")
        if pragma is None or len(pragma.arguments) < 2:
            cause = "a program outside a Pass needs '#pragma surface function lighting'"
            raise (pragma or self).place.error(cause)
        self.place = pragma.place
        self.function, self.model, *options = pragma.arguments
        self.options = dict(option.partition(":")[::2] for option in options)
        if self.options.keys() & {"tessellate", "tessphong"}:
            raise self.place.lacking("tessellation stages")
        # Unity passes over options that it does not know.
        self.options = {key: value for key, value in self.options.items() if key in _FLAGS}
        self.keywords = Keywords([*self.pragmas, *self._implied_pragmas()])

    @property
    def blend(self) -> str | None:
        mode = self.options.get("alpha", self.options.get("decal"))
        if mode in ("", "auto"):
            return "premul" if self.model.startswith("Standard") else "fade"
        return mode and (mode if mode in _BLENDS else "fade")

    def _implied_pragmas(self) -> Iterator[Pragma]:
        options = self.options
        omitted: list[str] = [name for name in ("noshadow", "nolightmap") if name in options]
        omitted += ["novertexlight"] * ("novertexlights" in options)
        omitted += ["noshadow"] * ("alpha" in options)
        if self.light_mode == "ShadowCaster":
            yield Pragma(self.place, "multi_compile_shadowcaster", [])
            return
        shortcut = "fwdadd_fullshadows" if "fullforwardshadows" in options else "fwdadd"
        shortcut = "fwdbase" if self.light_mode == "ForwardBase" else shortcut
        yield Pragma(self.place, f"multi_compile_{shortcut}", omitted)
        if "nofog" not in options:
            yield Pragma(self.place, "multi_compile_fog", [])

    def entry_points(self, definitions: list[str]) -> tuple[Stage, Stage]:
        premultiplied = ["_ALPHAPREMULTIPLY_ON 1"] * (self.blend == "premul")
        unit = Unit(self.files, definitions + premultiplied)
        unit.add([_PRELUDE, *self.excerpts])
        glue = File("surface glue", "\n".join(self._glue(unit)), built_in=True)
        unit.add([whole(glue), whole(read_built_in("surface.hlsl"))])
        return unit.stage("SurfaceVertex", self.place), unit.stage("SurfaceFragment", self.place)

    def _glue(self, unit: Unit) -> Iterator[str]:
        """Yield the macros and uniforms that surface.hlsl needs."""
        stage = unit.stage(self.function, self.place)
        kinds = stage.lowering.types_of(stage.function)[1]
        if len(kinds) != 2 or not (isinstance(kinds[0], Record) and isinstance(kinds[1], Record)):
            raise stage.function.place.error(
                "a surface function takes an Input and an output struct"
            )
        inputs, outputs = kinds[0], kinds[1]
        is_bumped = "Normal" in unit.words and _writes_normal(stage, inputs, outputs)
        flags = {*self.options, *(name for name in ("Occlusion",) if name in outputs.fields)}
        flags |= {"bumped"} if is_bumped else set()
        flags |= {"keepalpha"} if self.blend else set()
        yield from (f"#define SURFACE_{flag.upper()}" for flag in sorted(flags))
        yield f"#define SURFACE_FUNCTION {self.function}"
        yield f"#define SURFACE_INPUT {inputs}"
        yield f"#define SURFACE_OUTPUT {outputs}"
        yield from self._vertex_glue(unit)
        yield from _input_glue(inputs, is_bumped)
        if self.light_mode != "ShadowCaster":
            yield from self._lighting_glue(unit)
        if cutoff := self.options.get("alphatest"):
            yield f"float {cutoff};\n#define SURFACE_CUTOFF {cutoff}"
        if final := self.options.get("finalcolor"):
            yield f"#define SURFACE_FINISH {unit.stage(final, self.place).function.result.name}"

    def _vertex_glue(self, unit: Unit) -> Iterator[str]:
        name = self.options.get("vertex")
        parameters = unit.stage(name, self.place).function.parameters if name else ()
        yield f"#define SURFACE_VERTEX_DATA {parameters[0].type if parameters else 'appdata_full'}"
        arguments = "v, o.input" if len(parameters) == 2 else "v"
        yield "#define SURFACE_MOVE_VERTEX " + (f"{name}({arguments})" if name else "")

    def _lighting_glue(self, unit: Unit) -> Iterator[str]:
        name = f"Lighting{self.model}"
        parameters: Sequence[syntax.Variable] = unit.stage(name, self.place).function.parameters
        has_gi = bool(parameters) and parameters[-1].type == "UnityGI"
        light = ["gi"] if has_gi else ["lightDir", "atten"]
        if len(parameters) > len(light) + 1:
            light.insert(-1, "viewDir")
        yield f"#define SURFACE_LIGHTING {name}(o, {', '.join(light)})"
        if has_gi:
            yield f"#define SURFACE_GI {name}_GI"


def _input_glue(inputs: Record, is_bumped: bool) -> Iterator[str]:
    """Fill the members of Input that Unity knows by name."""
    at_vertices = {name: _VERTEX_INPUTS[name] for name in _VERTEX_INPUTS if name in inputs.fields}
    for name, field in inputs.fields.items():
        if match := re.fullmatch(r"uv([234]?)(_\w+)", name):
            yield f"float4 {match[2]}_ST;"
            channel = int(match[1]) - 1 if match[1] else ""
            at_vertices[name] = f"TRANSFORM_TEX(v.texcoord{channel}, {match[2]})"
        elif field.semantic in ("COLOR", "COLOR0"):
            at_vertices[name] = "v.color"
    at_fragments = {"viewDir": "viewDir", "worldNormal": "i.worldNormal"}
    at_fragments |= {
        f"internalSurfaceTtoW{k}": f"float3({k == 0:d}, {k == 1:d}, {k == 2:d})" for k in range(3)
    }
    if is_bumped:
        at_fragments = {"viewDir": "normalize(mul(frame, viewDir))", "worldRefl": "-viewDir"}
        at_fragments |= {f"internalSurfaceTtoW{k}": f"transpose(frame)[{k}]" for k in range(3)}
        at_fragments["internalSurfaceIsBumped"] = "true"
    for macro, owner, values in (("VERTEX", "o", at_vertices), ("FRAGMENT", "i", at_fragments)):
        lines = (
            f"{owner}.input.{n} = {value};" for n, value in values.items() if n in inputs.fields
        )
        yield f"#define SURFACE_{macro}_INPUTS " + " ".join(lines)


def _writes_normal(stage: Stage, inputs: Record, outputs: Record) -> bool:
    """Try the function, as Unity does: the answer decides which space it sees."""
    if "Normal" not in outputs.fields:
        return False
    stage.lowering.in_fragment = True
    before = _unknown(outputs)
    after = stage.lowering.inline(stage.function, [_unknown(inputs), before])[1][1]
    kind, offset, *_ = outputs.fields["Normal"]
    return any(before.scalars[k] is not after.scalars[k] for k in range(offset, offset + kind.size))


def _unknown(kind: Type) -> Value:
    bases = enumerate(bases_of(kind))
    return Value(kind, tuple(rebase(ir.uniform(str(kind), k), "float", base) for k, base in bases))


def surface_passes(excerpts: Sequence[Excerpt], state: State, files: Files) -> Iterator[Pass]:
    base = Surface(excerpts, "ForwardBase", files)
    options, one = base.options, BLEND_FACTORS.index("One")
    lit, added = state, one
    if base.blend:
        source, destination, added = map(BLEND_FACTORS.index, _BLENDS[base.blend])
        blended = blending(state, (source, destination), (source, destination))
        lit = blended._replace(
            depth_write=0, color_mask=14 if "alpha" in options else state.color_mask
        )
    only_directional = {"noambient", "novertexlights"} <= options.keys()
    yield replace(_pass(base, lit, "FORWARD"), only_directional=only_directional)
    if "noforwardadd" not in options:
        adding = blending(lit, (added, one), (added, one))._replace(depth_write=0)
        yield _pass(Surface(excerpts, "ForwardAdd", files), adding, "FORWARD")
    if "addshadow" in options:
        casting = State(cull=state.cull)
        yield _pass(Surface(excerpts, "ShadowCaster", files), casting, "ShadowCaster")


def _pass(program: Surface, state: State, name: str) -> Pass:
    return Pass(program.light_mode, program.compile, program.keywords.declared, state, name)
