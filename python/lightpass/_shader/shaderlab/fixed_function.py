"""A Pass without a program: its Material, Lighting and SetTexture commands, written out as HLSL."""

from dataclasses import dataclass, field

from .items import Cursor, shown

COMMANDS = (
    *("color", "material", "lighting", "separatespecular", "colormaterial"),
    *("settexture", "alphatest", "fog", "bindchannels"),
)

_MATERIAL = {"ambient": "0", "diffuse": "0", "specular": "0", "emission": "0", "shininess": "0"}
_ALPHA_TESTS = {
    **{"greater": ">", "gequal": ">=", "less": "<", "lequal": "<="},
    **{"equal": "==", "notequal": "!="},
}


@dataclass
class Settings:
    """Values are HLSL. Sections share fields, so a command replaces the one that it sets."""

    color: str = "v.color"
    material: dict[str, str] = field(default_factory=lambda: _MATERIAL)
    vertex_colored: tuple[str, ...] = ()
    is_lit: bool = False
    has_specular: bool = False
    has_fog: bool = True
    alpha_test: str = "true"
    stages: tuple[tuple[str, str], ...] = ()  # a texture, and the statements that combine it
    uniforms: set[str] = field(default_factory=set)  # of the whole shader

    def read(self, command: str, cursor: Cursor) -> None:
        match command:
            case "color":
                self.color = self._value(cursor)
            case "material":
                block = cursor.take("BLOCK").open()
                while block:
                    self.material = self.material | {block.take(*_MATERIAL).key: self._value(block)}
            case "lighting":
                self.is_lit = _is_on(cursor)
            case "separatespecular":
                self.has_specular = _is_on(cursor)
            case "colormaterial":
                is_emission = cursor.choice(("AmbientAndDiffuse", "Emission"))
                self.vertex_colored = ("emission",) if is_emission else ("ambient", "diffuse")
            case "settexture":
                texture = self._name(cursor)
                self.stages += ((texture, self._stage(cursor.take("BLOCK").open())),)
            case "alphatest":
                test = cursor.take(*_ALPHA_TESTS, "off", "always", "never").key
                self.alpha_test = "false" if test == "never" else "true"
                if test in _ALPHA_TESTS:
                    self.alpha_test = f"previous.a {_ALPHA_TESTS[test]} ({self._value(cursor)}).x"
            case "fog":
                self.has_fog = "off" not in [item.key for item in cursor.take("BLOCK").open()]
            case _:
                cursor.take("BLOCK")

    def _name(self, cursor: Cursor) -> str:
        item = cursor.take("BRACKETS")
        if not (item.inside.isascii() and item.inside.isidentifier()):
            raise item.place.error(f"{shown(item)} is not a property's name")
        return item.inside

    def _value(self, cursor: Cursor) -> str:
        if cursor.sees("BRACKETS"):
            self.uniforms.add(name := self._name(cursor))
            return name
        if not cursor.accept("("):
            return repr(cursor.number())
        parts = [self._component(cursor)]
        while cursor.take(",", ")").text == ",":
            parts.append(self._component(cursor))
        return f"float4({', '.join([*parts, '1', '1', '1'][:4])})"

    def _component(self, cursor: Cursor) -> str:
        return f"{self._value(cursor)}.x" if cursor.sees("BRACKETS") else repr(cursor.number())

    def _stage(self, block: Cursor) -> str:
        constant, color, alpha = "1", "texel * previous", ""
        while block:
            command = block.take("combine", "constantcolor", "matrix")
            if command.key == "matrix":
                block.take("BRACKETS")  # which Unity has ignored since version 5
            elif command.key == "constantcolor":
                constant = self._value(block)
            else:
                color = _combination(block)
                alpha = _combination(block) if block.accept(",") else ""
        combined = f"float4(({color}).rgb, ({alpha or color}).a)"
        return f"constant = {constant}; previous = {combined};"

    def program(self) -> str:
        material = self.material | dict.fromkeys(self.vertex_colored, "v.color")
        textures = [texture for texture, _ in self.stages]
        return _PROGRAM.format(
            pragmas="#pragma multi_compile_fog" * self.has_fog,
            uniforms="".join(f"float4 {name};" for name in sorted(self.uniforms))
            + "".join(f"sampler2D {name}; float4 {name}_ST;" for name in textures),
            shading=_LIGHTING.format(**material) if self.is_lit else f"o.primary = {self.color};",
            stages="".join(
                f"texel = tex2D({texture}, TRANSFORM_TEX(i.uv, {texture})); {statements}"
                for texture, statements in self.stages
            ),
            specular="previous.rgb += i.specular;" * self.has_specular,
            alpha_test=self.alpha_test,
        )


def _is_on(cursor: Cursor) -> bool:
    return cursor.take("on", "off", "true", "false").key in ("on", "true")


def _source(block: Cursor) -> str:
    is_inverted = bool(block.accept("one") and block.take("-"))
    name = block.take("previous", "primary", "texture", "constant").key
    source = name.replace("texture", "texel") + (".aaaa" if block.accept("alpha") else "")
    return f"(1 - {source})" if is_inverted else source


def _combination(block: Cursor) -> str:
    text = _source(block)
    if block.accept("lerp"):
        _, weight, _ = block.take("("), _source(block), block.take(")")
        text = f"lerp({_source(block)}, {text}, {weight}.a)"
    while operator := block.accept("*", "+", "-"):
        is_signed = operator.text == "+" and block.accept("-")
        text += f" {operator.text} {_source(block)}" + (" - 0.5" if is_signed else "")
    scale = block.accept("double", "quad")
    return f"({text}) * {2 if scale.key == 'double' else 4}" if scale else text


_LIGHTING = """
    float4 ambient = {ambient}, diffuse = {diffuse}, specular = {specular}, emission = {emission};
    float3 lit, shine;
    LightVertex(v.vertex, v.normal, 128 * ({shininess}).x, lit, shine);
    o.primary.rgb = emission + ambient * UNITY_LIGHTMODEL_AMBIENT + diffuse * lit;
    o.primary.a = diffuse.a;
    o.specular = saturate(specular * shine);"""

_PROGRAM = """
#pragma vertex vertex
#pragma fragment fragment
{pragmas}
#include "UnityCG.cginc"
{uniforms}
struct Varyings {{
    float4 position : SV_POSITION;
    float4 primary : COLOR0;
    float3 specular : COLOR1;
    float2 uv : TEXCOORD0;
    UNITY_FOG_COORDS(1)
}};

Varyings vertex(appdata_full v) {{
    Varyings o;
    o.position = UnityObjectToClipPos(v.vertex);
    o.uv = v.texcoord;
    {shading}
    o.primary = saturate(o.primary);
    UNITY_TRANSFER_FOG(o, o.position);
    return o;
}}

float4 fragment(Varyings i) : SV_Target {{
    float4 primary = i.primary, previous = i.primary, texel, constant;
    {stages}
    {specular}
    if (!({alpha_test})) discard;
    UNITY_APPLY_FOG(i.fogCoord, previous);
    return previous;
}}
"""
