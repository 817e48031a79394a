/* The core's entry points. There is one table for each instruction set.
 *
 * None touches Python. Each returns false, with its results incomplete, if the task stops. */
#pragma once

#include "lights/light_choice.h"
#include "platform/gpu.h"
#include "platform/pool.h"
#include "scene/output.h"
#include "scene/panorama.h"
#include "scene/scene.h"

/* Scenes of one size, and the buffers to fill for each. Either all of those are costs, or none. */
typedef struct {
    const Scene *scenes;
    size_t scene_count;
    const Output *outputs;
    size_t output_count;
} Batch;

static inline bool batch_counts_costs(const Batch *batch) {
    return batch->output_count && output_is_cost(batch->outputs);
}

/* Arrays with a row for each object and, in the first four, a column for each light. */
typedef struct {
    float (*weights)[4];
    float *importance;
    int32_t *pass_index;
    uint8_t *reasons;
    int32_t *draw_rank; /* its place in the order of drawing, or -1 if it is out of view */
    uint8_t *solidity;  /* 0 if it is see-through all over, 1 if it blends in places, otherwise 2 */
} TierReport;

/* One object, drawn into one of a light's shadow maps. Maps are numbered through all lights. */
typedef struct {
    int32_t object, light, map;
} ShadowCall;

/* A frame's shadow passes, and one of its maps with only some of the objects drawn. */
typedef struct {
    int map, first_object, last_object;
    Arena *arena;
    /* Set by the report, in that arena: */
    ShadowCall *calls;
    size_t call_count;
    float *depths; /* infinite where nothing is drawn; NULL if there is no such map */
    int width, height;
} ShadowReport;

/* Packed rows of 4-byte numbers, or of 8-byte ones if `is_wide`. `data` may be NULL. */
typedef struct {
    const void *data;
    bool is_wide;
} SourceArray;

typedef struct {
    SourceArray faces, attributes[ATTRIBUTE_COUNT];
    bool keeps_normals; /* a transient mesh's are borrowed, or left to the caller */
    /* Set by the import: */
    atomic_uint not_finite; /* bit k stands for Attribute k */
    atomic_bool has_bad_index;
} MeshSource;

typedef struct {
    bool (*render)(Team team, const Batch *batch);
    bool (*render_on_gpu)(Team team, Gpu *gpu, const Batch *batch);
    bool (*report_tiers)(Team team, const Scene *scene, const TierReport *report);
    bool (*report_shadows)(Team team, const Scene *scene, ShadowReport *report);
    /* Reads only the scene's colour space, exposure and tone mapping. */
    bool (*encode_values)(Team team, const Scene *scene, const float *values, size_t count,
                          uint8_t *levels);
    /* Fills a mesh from mesh_create, or the own arrays of a transient one. It is usable only if
     * `source` then shows no fault. */
    bool (*import_mesh)(Team team, MeshSource *source, Mesh *mesh);
    Cube *(*prefilter_environment)(Team team, const Panorama *panorama); /* or NULL */
    ChooseLights *choose_lights;
} Kernels;
