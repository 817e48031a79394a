/* Fills in the built-in variables, a group at a time. */
#pragma once

#include "lights/lighting.h"
#include "scene/uniforms.h"

void uniforms_set_frame(Uniforms *u, const Scene *scene) PER_ISA(uniforms_set_frame);
void uniforms_set_object(Uniforms *u, const Object *object) PER_ISA(uniforms_set_object);

/* Each of the three may be NULL, which leaves its light out. */
void uniforms_set_ambient(Uniforms *u, const Lighting *lighting, const Indirect *indirect,
                          const DemotedLights *vertex, const DemotedLights *sh)
    PER_ISA(uniforms_set_ambient);

/* `light` is NULL for a base pass without a main light. */
void uniforms_set_light(Uniforms *u, const Light *light, float share) PER_ISA(uniforms_set_light);

/* Most of them take doubles to find. So on a GPU, where there are programs, the host follows each
 * scene, object and light with its own. */
typedef struct {
    Scene scene;
    Uniforms uniforms; /* for the frame, and for the lack of a main light */
    uint32_t *is_cancelled, *has_endless_loop;
} PreparedScene;

typedef struct {
    Object object;
    float uniforms[FIRST_AMBIENT_UNIFORM - FIRST_OBJECT_UNIFORM];
} PreparedObject;

typedef struct {
    Light light;
    float uniforms[UNIFORM_COUNT - FIRST_LIGHT_UNIFORM]; /* for a share of 1 */
} PreparedLight;

INLINE void set4(float *out, double x, double y, double z, double w) {
    out[0] = (float)x, out[1] = (float)y, out[2] = (float)z, out[3] = (float)w;
}

/* Where clip space starts. If a camera has no limit, Unity's default stands in. */
INLINE double clip_near_depth(const Camera *camera) {
    const bool has_limit = camera->orthographic || camera->near_depth > 0;
    return has_limit ? camera->near_depth : MIN(0.3, camera->far_depth / 1000);
}
