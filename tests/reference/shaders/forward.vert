// Attributes arrive in world space. Those that the fragment stage ignores are linked away.

in vec3 in_position, in_normal;
in vec2 in_uv0, in_uv1;
in vec4 in_color, in_tangent;

invariant gl_Position;  // add passes must meet the base pass's depth exactly
out vec3 position, normal, front_light, back_light;
out vec2 uv0, uv1;
out vec4 vertex_color, tangent;

vec3 vertex_light(Light light, vec3 n) {
    vec3 to_light = light.position - in_position;
    float distance_squared = max(dot(to_light, to_light), 1e-6);
    float inverse_distance = inversesqrt(distance_squared);
    float n_dot_l = max(dot(n, to_light) * inverse_distance, 0.0);
    return light.color * n_dot_l * falloff(light, distance_squared, inverse_distance, false);
}

vec3 demoted_light(vec3 n) {
    vec3 sh = MODEL == STANDARD ? sh_quadratic(n) : max(sh_linear(n) + sh_quadratic(n), 0.0);
    return sh VERTEX_LIGHTS;
}

void main() {
    gl_Position = clip_from_world * vec4(in_position, 1.0);
    position = in_position;
    normal = in_normal;
    tangent = in_tangent;
    uv0 = in_uv0;
    uv1 = in_uv1;
    vertex_color = in_color;
    front_light = demoted_light(in_normal);
    back_light = demoted_light(-in_normal);
}
