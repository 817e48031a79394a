/* The pictures of a frame that its shaders read: the depth texture, and what each GrabPass saw. */
#pragma once

#include "materials/interpreter.h"
#include "materials/uniforms.h"
#include "scene/shader.h"

/* The texture must have one level of floats, clamped at its edges. */
INLINE Screen screen_of_texture(int name, const Texture *texture) {
    const Filter filter = name == SCREEN_DEPTH ? FILTER_NEAREST : FILTER_BILINEAR;
    return (Screen){name, {texture, filter, 0, {{1, 0, 0}, {0, 1, 0}}}};
}

/* What OpenGL's depth buffer would hold: 0 at the near plane and 1 at the far one. */
INLINE float buffer_depth(const Camera *camera, float distance) {
    const double near = clip_near_depth(camera), far = camera->clip_far_depth;
    const double depth = MIN(distance, far), share = (depth - near) / (far - near);
    return (float)(camera->orthographic ? share : share * far / depth);
}

INLINE bool is_grab(const Object *object) {
    return object->material->pass && object->material->pass->kind == PASS_GRAB;
}
