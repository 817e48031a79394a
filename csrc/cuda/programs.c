#include "cuda/programs.h"

#include <stdlib.h>

#include "cuda/residents.h"
#include "platform/hash.h"
#include "scene/shader.h"

typedef struct {
    Gpu *gpu;
    size_t capacity;
    uint32_t surfaces;   /* of the object in hand */
    uintptr_t seen[256]; /* some of what has been listed, so that little is listed twice */
} Listing;

/* `detail` is below 8, so that it and the surfaces fit under the alignment of `value`. */
static bool is_new(Listing *work, const void *value, unsigned detail) {
    const uintptr_t key = (uintptr_t)value + (work->surfaces << 3 | detail);
    uintptr_t *seen = &work->seen[hash_word(0, key) % COUNT_OF(work->seen)];
    const bool is_first = *seen != key;
    *seen = key;
    return is_first;
}

static bool make_room(Listing *work) {
    Gpu *gpu = work->gpu;
    if (gpu->program_count < work->capacity)
        return true;
    work->capacity = 2 * gpu->program_count + 64;
    ListedProgram *larger = task_allocate(gpu->task, NULL, sizeof *larger * work->capacity);
    if (!larger)
        return false;
    if (gpu->program_count)
        memcpy(larger, gpu->programs, sizeof *larger * gpu->program_count);
    memory_free(gpu->programs);
    gpu->programs = larger;
    return true;
}

/* Accepts NULL. */
static bool list_program(Listing *work, const Program *program, Site site) {
    Gpu *gpu = work->gpu;
    if (!program || !is_new(work, program, site))
        return true;
    if (!make_room(work))
        return false;
    gpu->programs[gpu->program_count++] =
        (ListedProgram){site, program->fingerprint, program, work->surfaces};
    return keep_program_images(gpu, program);
}

static bool list_variants(Listing *work, Shader *shader, FogMode fog) {
    if (!shader || !is_new(work, shader, fog))
        return true;
    for (ShaderPass *pass = shader->passes; pass < shader->passes + shader->pass_count; pass++)
        for (uint32_t key = fog * VARIANT_FOG; key < (fog + 1) * VARIANT_FOG; key++)
            if (!list_program(work, pass->variants[key],
                              pass->kind == PASS_ADD ? SITE_ADD_PASS : SITE_BASE_PASS))
                return false;
    return true;
}

static bool list_scene(Listing *work, const Scene *scene) {
    const Objects *objects = scene->objects;
    for (uint32_t k = 0; objects->has_programs && k < objects->count; k++) {
        const Material *material = objects->items[k].material;
        work->surfaces = object_surfaces(&objects->items[k]);
        if (!list_program(work, material->lighting, SITE_LIGHTING) ||
            !list_program(work, material->base, SITE_BASE) ||
            !list_program(work, material->alpha_program, SITE_ALPHA) ||
            !list_variants(work, material->shader, scene->fog.mode))
            return false;
    }
    return true;
}

static int order_of(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

static int compare_listed(const void *first, const void *second) {
    const ListedProgram *a = first, *b = second;
    return 4 * order_of(a->site, b->site) + 2 * order_of(a->fingerprint, b->fingerprint) +
           order_of((uintptr_t)a->program, (uintptr_t)b->program);
}

static void share_surfaces(ListedProgram *list, size_t count) {
    for (size_t k = 1; k < count; k++)
        list[k].surfaces |= have_same_text(&list[k], &list[k - 1]) ? list[k - 1].surfaces : 0;
    for (size_t k = count; k-- > 1;)
        list[k - 1].surfaces |= have_same_text(&list[k], &list[k - 1]) ? list[k].surfaces : 0;
}

bool list_programs(Gpu *gpu, const Scene *scenes, size_t count) {
    Listing work = {gpu, gpu->program_count};
    gpu->program_count = 0;
    for (const Scene *scene = scenes; scene < scenes + count; scene++) {
        const bool is_repeat = scene > scenes && scene->objects == scene[-1].objects &&
                               scene->fog.mode == scene[-1].fog.mode;
        if (!is_repeat && !list_scene(&work, scene))
            return false;
    }
    if (gpu->program_count)
        qsort(gpu->programs, gpu->program_count, sizeof *gpu->programs, compare_listed);
    share_surfaces(gpu->programs, gpu->program_count);
    return true;
}

bool is_listed(const Gpu *gpu, const Program *program, Site site, uint32_t surfaces) {
    const ListedProgram wanted = {site, program->fingerprint, program},
                        *found = gpu->program_count
                                     ? bsearch(&wanted, gpu->programs, gpu->program_count,
                                               sizeof wanted, compare_listed)
                                     : NULL;
    return found && (found->surfaces & surfaces) == surfaces;
}
