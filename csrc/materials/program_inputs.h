/* What a worker needs to run programs, and how a batch of fragments becomes their inputs. */
#pragma once

#include "materials/interpreter.h"
#include "materials/variants.h"

typedef struct ProgramScratch {
    /* What has been worked out for this batch. */
    uint64_t inputs_bound;
    uint32_t neighbours_found;
    /* What the ambient uniforms hold. */
    const ObjectLighting *ambient_plan;
    AmbientTerms ambient_terms;

    vfloat3 position[BATCH_VECTORS], to_eye[BATCH_VECTORS], albedo[BATCH_VECTORS];
    vfloat3 tangent[BATCH_VECTORS], bitangent[BATCH_VECTORS];
    vfloat2 uv[BATCH_VECTORS], pixel[BATCH_VECTORS], barycentrics[QUAD_PIXELS][BATCH_VECTORS];
    vfloat alpha[BATCH_VECTORS], normal_z[BATCH_VECTORS];
    vfloat4 lightmap[BATCH_VECTORS];

    vfloat3 to_light[BATCH_VECTORS], light_color[BATCH_VECTORS];
    vfloat reach[BATCH_VECTORS], attenuation[BATCH_VECTORS];
    Interpreter vm;
} ProgramScratch;

void programs_begin_frame(ProgramScratch *p, const Scene *scene, Task *task)
    PER_ISA(programs_begin_frame);

/* `depth` may be NULL. */
INLINE void programs_begin_pass(ProgramScratch *p, const Screen *depth) {
    p->ambient_plan = NULL;
    p->vm.screens = depth;
    p->vm.screen_count = depth != NULL;
}

/* For a GPU's thread, which has a scratch of its own for each fragment. */
INLINE void programs_begin_fragment(Fragments *f, ProgramScratch *p, const Scene *scene,
                                    const Screen *depth) {
    f->programs = p;
    if (!USES(FEATURE_PROGRAMS))
        return;
    programs_begin_frame(p, scene, NULL);
    programs_begin_pass(p, depth);
}

/* Call once the fragments are interpolated, and again if their surface changes. */
void programs_begin_batch(Fragments *f) PER_ISA(programs_begin_batch);

/* Binds what a program reads of the surface, and runs its setup. */
void programs_set_up(Fragments *f, const Program *program, Site site) PER_ISA(programs_set_up);

/* As surface_cutout_alpha, for a material with an alpha program. */
void programs_cutout_alpha(Fragments *f) PER_ISA(programs_cutout_alpha);

/* Blending, fog and the mean over samples would turn an infinity into NaN. */
INLINE void keep_finite(const Fragments *f, vfloat3 *colors) {
    const vfloat3 most = same3(splat(1e30f));
    EACH_VECTOR (v, f)
        colors[v] = min3(max3(colors[v], negate3(most)), most);
}
