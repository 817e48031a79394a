/* A scene as rays see it. Once built it never changes, so any thread may read it. */
#pragma once

#include "bake/sky.h"

/* What every ray that meets a triangle would otherwise work out again. */
typedef struct {
    float normal[3]; /* of unit length, on the front; zero if there is no area */
    float area;
    float clearance; /* a ray that starts this far off the plane cannot hit it by rounding */
    uint32_t owner;
} TriangleFacts;

typedef struct {
    const Scene *scene;
    /* Positions are measured from here, so that a scene far from the origin keeps its precision. */
    double origin[3];
    size_t vertex_count, triangle_count;
    float (*vertices)[3], (*normals)[3];
    int32_t (*triangles)[3]; /* numbered as the scene's objects number them */
    TriangleFacts *facts;

    /* The triangles that give light. Each is weighted by its area times its emitter_weight. */
    int32_t *emitters;
    double *emitter_totals;
    size_t emitter_count;

    Sky sky;
} World;

/* The world lives in the arena and refers to the scene. Returns false if the task stops. */
bool world_build(Task *task, Arena *arena, const Scene *scene, const Panorama *sky, World *world);

/* An unlit surface gives the light that it shows. */
static inline float3 emitted_color(const Material *material) {
    return float3_load(material->model == MODEL_UNLIT ? material->color : material->emission);
}

/* Emission leaves only the front, as from an area light: many models are double-sided throughout,
 * and their lamps would otherwise shine into the ceiling. */
static inline bool emits_from_back(const Material *material) {
    return material->model == MODEL_UNLIT && material->double_sided;
}

static inline float emitter_weight(const Material *material) {
    return MAX(float3_largest(emitted_color(material)), 0);
}
