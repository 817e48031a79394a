// What both stages know of lights. The integer members are constants in every shader, so the
// driver compiles only the branches that a light takes.

const int DIRECTIONAL = 0, POINT = 1, SPOT = 2, SPOT_WITH_INNER_ANGLE = 3;
const int LINEAR = 0, UNITY = 1, INVERSE_SQUARE = 2;

struct Light {
    int kind;
    int falloff;
    vec3 color;
    vec3 position;
    float inverse_range;
    vec3 direction;
    vec2 cone;  // SPOT: 1 / tan(half angle). With an inner angle: scale and offset of the cosine.
};

float saturate(float x) { return clamp(x, 0.0, 1.0); }

float falloff(Light light, float distance_squared, float inverse_distance, bool per_pixel) {
    if (light.falloff == LINEAR)
        return max(1.0 - distance_squared * inverse_distance * light.inverse_range, 0.0);
    float u = distance_squared * light.inverse_range * light.inverse_range;
    if (light.falloff == INVERSE_SQUARE)
        return saturate(1.0 - u * u) * inverse_distance * inverse_distance;
    return (per_pixel ? saturate((1.0 - u) / 0.36) : 1.0) / (1.0 + 25.0 * u);
}

float cone(Light light, vec3 l) {
    float cosine = -dot(l, light.direction);
    if (light.kind == SPOT_WITH_INNER_ANGLE) {
        float t = saturate(cosine * light.cone.x + light.cone.y);
        return t * t;
    }
    if (cosine <= 0.0) return 0.0;
    float step = 32.0 * saturate(length(cross(l, light.direction)) / cosine * light.cone.x);
    int below = min(int(step), 31);
    return mix(SPOT_PROFILE[below], SPOT_PROFILE[below + 1], step - below);
}

#if SH_LIGHTS
vec3 sh_linear(vec3 n) { return sh0 + sh1 * n.y + sh2 * n.z + sh3 * n.x - sh6; }

vec3 sh_quadratic(vec3 n) {
    return sh4 * n.x * n.y + sh5 * n.y * n.z + sh6 * 3.0 * n.z * n.z + sh7 * n.x * n.z +
           sh8 * (n.x * n.x - n.y * n.y);
}
#else
vec3 sh_linear(vec3 n) { return vec3(0.0); }
vec3 sh_quadratic(vec3 n) { return vec3(0.0); }
#endif
