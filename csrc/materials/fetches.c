/* The instructions that read memory: textures, environments and vertices. */
#include "materials/interpreter.h"
#include "shade/environment.h"
#include "shade/sampling.h"

INLINE int fetched_vectors(const Fetch *fetch) { return IS_ONE_FRAGMENT ? 1 : fetch->count; }

INLINE vfloat2 take2(Operand *operands) {
    return (vfloat2){take(&operands[0]), take(&operands[1])};
}

/* A copy of this for each of a program's fetches would take NVRTC seconds. */
static OUT_OF_LINE vfloat4 fetch_one_texel(const Sampler *sampler, vfloat2 place,
                                           Derivatives gradients, bool has_gradients) {
    vfloat4 texel;
    if (has_gradients)
        sample_mipmaps(sampler, &place, &gradients, 1, &texel);
    else
        sample_texture(sampler, &place, 1, &texel);
    return texel;
}

static void fetch_texels(const Sampler *sampler, bool has_gradients, Fetch *fetch) {
    vfloat2 places[BATCH_VECTORS];
    Derivatives gradients[BATCH_VECTORS];
    for (int v = 0; v < fetched_vectors(fetch); v++) {
        places[v] = take2(fetch->sources);
        if (has_gradients || IS_ONE_FRAGMENT)
            gradients[v] = (Derivatives){take2(fetch->sources + 2), take2(fetch->sources + 4)};
    }
    if (IS_ONE_FRAGMENT)
        fetch->out[0] = fetch_one_texel(sampler, places[0], gradients[0], has_gradients);
    else
        sample_mipmaps(sampler, places, has_gradients ? gradients : NULL, fetch->count, fetch->out);
}

static void fetch_screen(const Interpreter *vm, Fetch *fetch) {
    Operand source = fetch->sources[2];
    const vint name = as_int(take(&source));
    for (uint32_t k = vm->screen_count; k-- > 0;) { /* the latest of that name */
        if (vm->screens[k].name == LANE(name, 0)) {
            fetch_texels(&vm->screens[k].sampler, false, fetch);
            return;
        }
    }
    memset(fetch->out, 0, sizeof *fetch->out * fetched_vectors(fetch));
}

/* At a vertex there is no telling where a ray starts, so it is not bent toward a probe's box. */
static void fetch_radiance(const Interpreter *vm, const Fragments *f, bool is_cube, Fetch *fetch) {
    vfloat3 rays[BATCH_VECTORS];
    vfloat roughness[BATCH_VECTORS];
    for (int v = 0; v < fetched_vectors(fetch); v++) {
        rays[v] = normalize(take3(fetch->sources));
        roughness[v] = take(&fetch->sources[3]);
    }
    const Fragments *origins = fetch->stage == STAGE_FRAGMENT ? f : NULL;
    if (is_cube)
        environment_look_up(&vm->program->cubes[fetch->argument], roughness, fetched_vectors(fetch),
                            rays);
    else if (vm->reflections)
        reflections_along(vm->scene, vm->reflections, origins, roughness, fetched_vectors(fetch),
                          rays);
    else
        memset(rays, 0, sizeof *rays * fetched_vectors(fetch));
    for (int v = 0; v < fetched_vectors(fetch); v++)
        fetch->out[v] = (vfloat4){rays[v].x, rays[v].y, rays[v].z, splat(1)};
}

static void fetch_attribute(const Interpreter *vm, Fetch *fetch) {
    const Attribute attribute = (Attribute)fetch->argument;
    const float *rows = mesh_given(vm->mesh, attribute);
    if (!rows && attribute == ATTRIBUTE_UV2)
        rows = mesh_given(vm->mesh, ATTRIBUTE_UV);
    /* White, a tangent along x, or the corner of a texture that is Unity's origin. */
    const vfloat rest = splat(attribute != ATTRIBUTE_TANGENT);
    const vfloat4 missing = {splat(attribute >= ATTRIBUTE_COLOR), rest, rest, splat(1)};
    for (int v = 0; v < fetched_vectors(fetch); v++)
        fetch->out[v] =
            rows ? gather4(rows, &vm->vertices[fetch->first + v], ATTRIBUTE_WIDTH[attribute])
                 : missing;
    for (int v = 0; attribute == ATTRIBUTE_POSITION && v < fetched_vectors(fetch); v++)
        UNROLLED for (int axis = 0; axis < 3; axis++)(&fetch->out[v].x)[axis] +=
            vm->mesh_origin[axis];
}

void interpreter_fetch(const Interpreter *vm, Fragments *f, Operation operation, Fetch *fetch) {
    switch (operation) {
    case OP_SAMPLE:
    case OP_SAMPLE_GRADIENTS:
        fetch_texels(&vm->program->samplers[fetch->argument], operation == OP_SAMPLE_GRADIENTS,
                     fetch);
        break;
    case OP_SAMPLE_MAP:
        sample_map(f, &vm->program->samplers[fetch->argument], fetch->out);
        break;
    case OP_SAMPLE_SCREEN:
        fetch_screen(vm, fetch);
        break;
    case OP_LOAD_ATTRIBUTE:
        fetch_attribute(vm, fetch);
        break;
    default:
        fetch_radiance(vm, f, operation == OP_SAMPLE_CUBE, fetch);
    }
}
