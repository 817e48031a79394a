/* Everything that determines an image. */
#pragma once

#include "scene/camera.h"
#include "scene/indirect.h"
#include "scene/light.h"
#include "scene/object.h"

typedef enum { FOG_NONE, FOG_LINEAR, FOG_EXP, FOG_EXP2, FOG_COUNT } FogMode;
typedef enum { TONE_NONE, TONE_REINHARD, TONE_ACES, TONE_COUNT } ToneMapping;

typedef struct {
    FogMode mode;
    float color[3], density, start, end;
} Fog;

typedef struct {
    const Objects *objects;
    const Light *lights;
    uint32_t light_count;
    const Sampler *cookies;
    uint32_t cookie_count;
    Camera camera;

    uint32_t pixel_light_count;
    bool blend_lights;
    bool gamma;
    float ambient[3], background[3];
    IndirectSources indirect;
    Fog fog;
    float exposure;
    ToneMapping tone_mapping;
    double time; /* in seconds */
} Scene;

/* Call once the camera and the objects are set. */
static inline void scene_finish(Scene *scene) {
    if (scene->objects->has_programs)
        camera_fit_clip_space(&scene->camera, &scene->objects->bounds);
}
