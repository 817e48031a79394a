#include "cuda/residents.h"

/* An array, and the field of its struct's copy that must point to it. */
typedef struct {
    const void *data;
    size_t size;
    void **field;
} Part;

static size_t padded(size_t size) { return ceil_divide(size + ARRAY_PADDING, 256) * 256; }

/* A struct and its arrays share one allocation, with the struct first. This points its fields. */
static void lay_out(char *memory, size_t header_size, const Part *parts, size_t count) {
    for (size_t k = 0, offset = padded(header_size); k < count; offset += padded(parts[k++].size))
        *parts[k].field = parts[k].data ? memory + offset : NULL;
}

static bool upload_value(Gpu *gpu, const GpuCopies *copies, const void *header, size_t header_size,
                         const Part *parts, size_t count) {
    size_t total = padded(header_size);
    for (size_t k = 0; k < count; k++)
        total += padded(parts[k].size);
    char *memory = gpu_allocate(gpu, total);
    if (!memory)
        return false;
    lay_out(memory, header_size, parts, count);
    bool is_sent = true;
    for (size_t k = 0; k < count; k++)
        is_sent = is_sent && gpu_write(gpu, *parts[k].field, parts[k].data, parts[k].size);
    if (is_sent && gpu_write(gpu, memory, header, header_size))
        return gpu_adopt_copy(gpu, copies, memory);
    gpu->driver.cuMemFree(memory);
    return false;
}

enum { MESH_PARTS = 1 + ATTRIBUTE_COUNT };

static void list_mesh_parts(const Mesh *mesh, Mesh *copy, Part parts[MESH_PARTS]) {
    parts[0] = (Part){mesh->faces, face_bytes(mesh), (void **)&copy->faces};
    for (int k = 0; k < ATTRIBUTE_COUNT; k++)
        parts[1 + k] =
            (Part){mesh->attributes[k], attribute_bytes(mesh, k), (void **)&copy->attributes[k]};
}

static bool keep_mesh(Gpu *gpu, const Mesh *mesh) {
    if (mesh->at_rest)
        mesh = mesh->at_rest;
    if (mesh->is_transient || gpu_keep_copy(gpu, &mesh->gpu_copies))
        return true;
    Mesh copy = {.vertex_count = mesh->vertex_count, .face_count = mesh->face_count};
    mesh_copy_topology(mesh, &copy);
    Part parts[MESH_PARTS];
    list_mesh_parts(mesh, &copy, parts);
    return upload_value(gpu, &mesh->gpu_copies, &copy, sizeof copy, parts, COUNT_OF(parts));
}

void find_resident_arrays(const Gpu *gpu, const Mesh *mesh, Mesh *copy) {
    Part parts[MESH_PARTS];
    list_mesh_parts(mesh, copy, parts);
    lay_out(gpu_copy_address(gpu, &mesh->gpu_copies), sizeof *copy, parts, COUNT_OF(parts));
}

static bool keep_texture(Gpu *gpu, const Texture *texture) {
    if (!texture || gpu_keep_copy(gpu, &texture->gpu_copies))
        return true;
    Texture copy = *texture;
    const Part texels = {texture->texels, texture->size, (void **)&copy.texels};
    return upload_value(gpu, &texture->gpu_copies, &copy, sizeof copy, &texels, 1);
}

static bool keep_cube(Gpu *gpu, const Cube *cube) {
    if (!cube || gpu_keep_copy(gpu, &cube->gpu_copies))
        return true;
    Cube copy = *cube;
    const Part texels = {cube->texels, cube->size, (void **)&copy.texels};
    return upload_value(gpu, &cube->gpu_copies, &copy, sizeof copy, &texels, 1);
}

bool keep_program_images(Gpu *gpu, const Program *program) {
    bool is_kept = true;
    for (uint32_t k = 0; is_kept && k < program->counts.samplers; k++)
        is_kept = keep_texture(gpu, program->samplers[k].texture);
    for (uint32_t k = 0; is_kept && k < program->counts.cubes; k++)
        is_kept = keep_cube(gpu, program->cubes[k].cube);
    return is_kept;
}

static bool keep_objects(Gpu *gpu, const Objects *objects) {
    bool is_kept = true;
    for (uint32_t k = 0; is_kept && k < objects->count; k++) {
        const Object *object = &objects->items[k];
        is_kept = keep_mesh(gpu, object->mesh) && keep_texture(gpu, object->lightmap.texture) &&
                  (k % 256 != 255 || !task_stopped(gpu->task));
        const bool is_repeat = k > 0 && object->material == object[-1].material;
        for (int slot = 0; is_kept && !is_repeat && slot < MAP_COUNT; slot++)
            is_kept = keep_texture(gpu, object->material->maps[slot].texture);
    }
    return is_kept;
}

bool make_resident(Gpu *gpu, const Scene *scene, const Scene *before) {
    const IndirectSources *sources = &scene->indirect;
    bool is_kept =
        ((before && before->objects == scene->objects) || keep_objects(gpu, scene->objects)) &&
        keep_cube(gpu, sources->ambient.cube) && keep_cube(gpu, sources->skybox.cube);
    for (uint32_t k = 0; is_kept && k < sources->reflection_probe_count; k++)
        is_kept = keep_cube(gpu, sources->reflection_probes[k].environment.cube);
    for (uint32_t k = 0; is_kept && k < scene->cookie_count; k++)
        is_kept = keep_texture(gpu, scene->cookies[k].texture);
    return is_kept;
}
