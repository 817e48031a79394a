/* What lights each object in one pass over the image. */
#pragma once

#include "lights/demoted.h"
#include "lights/pixel_light.h"
#include "raster/view.h"
#include "scene/program.h"

typedef struct ObjectLighting {
    uint32_t terms; /* those of the base pass that are selected */
    uint32_t needs; /* a set of Need */
    uint32_t add_passes;
    int32_t main_light;   /* whether or not it is selected; or NO_LIGHT */
    float indirect_scale; /* how many of the selected passes add the indirect light */
    Indirect indirect;
    Demoted *demoted; /* or NULL */
    /* If a custom base function gets only part of the indirect light, a plan for all of it. */
    const struct ObjectLighting *whole;
    const struct ShaderPlan *shader; /* set by choose_variants, for a shader's material */

    uint32_t pixel_light_count;
    LightSpheres *pixel_lights; /* the selected ones, main light first */
    float last_share;
    bool culls_lights; /* for each batch, because one of them may miss part of the object */
} ObjectLighting;

typedef struct {
    const Scene *scene;
    Task *task;
    Viewpoint viewpoint;
    LightTable table;
    PlacedLight *lights;
    bool stores_vertex_colors; /* where that pays; a GPU lights each fragment's corners instead */

    /* A frame of several passes keeps each object's tiers, so that its time grows no faster than
     * their number. That begins with its second plan, unless `keeps_tiers` is set sooner. */
    bool keeps_tiers;
    struct Classified *kept; /* one per object, or NULL */
    Arena *frame_arena;

    /* Set by lighting_plan. Only lights of the pass's shadow group are shaded per pixel, and only
     * group 0 has the other terms. */
    Selection selection;
    int shadow_group;
    ObjectLighting *objects; /* set for those that are drawn */
} Lighting;

/* These return false if the task stops. Every plan of a frame must be given the same draws. */
bool lighting_begin(Lighting *lighting, const Scene *scene, Task *task, Arena *arena)
    PER_ISA(lighting_begin);
bool lighting_plan(Lighting *lighting, const Draw *draws, Selection selection, int shadow_group,
                   Team team, Arena *arena) PER_ISA(lighting_plan);

/* The set of Need that a program has. Accepts NULL. */
INLINE uint32_t program_needs(const Program *program) {
    const bool has_maps = program && program->samples_maps;
    return (program_reads(program, INPUT_NORMAL, 9) ? NEED_NORMAL : 0) |
           (program_reads(program, INPUT_TANGENT, 6) ? NEED_SIDE : 0) |
           (has_maps || program_reads(program, INPUT_UV, 2) ? NEED_DERIVATIVES : 0);
}

INLINE bool shows_background(const Lighting *lighting) {
    return lighting->selection.terms & TERM_BACKGROUND && lighting->shadow_group == 0;
}

INLINE int32_t pixel_light_at(const ObjectLighting *plan, uint32_t place) {
    return LANE(plan->pixel_lights[place / LANES].index, place % LANES);
}
