/* Expands a Batch's arrays into scenes, a chunk at a time. */
#include "binding/variations.h"

enum { BYTES_PER_CHUNK = 64 << 20, BYTES_PER_JOB = 64 << 10 };

typedef struct {
    const Frames *frames;
    ChunkJob *job;
    void *context;

    /* The chunk: its scenes, and `own_bytes` for each to keep what varies. */
    Scene *scenes;
    char *memory;
    size_t capacity, own_bytes, first;
    Task *task;
    atomic_size_t bad_frame; /* the first that is known, or SIZE_MAX */
} Expansion;

static size_t padded(size_t size) { return ceil_divide(size, CACHE_LINE) * CACHE_LINE; }

static void *take(char **memory, size_t size) {
    void *taken = *memory;
    *memory += padded(size);
    return taken;
}

static bool objects_vary(const Variations *v) { return v->transforms || v->shapes_count; }

/* The arrays are followed by a line that may be read, as those of memory_allocate are. */
static size_t vectors_size(const Mesh *mesh) {
    return sizeof(float[3]) * mesh->vertex_count + CACHE_LINE;
}

static size_t borrowed_size(const Mesh *mesh, bool keeps_normals) {
    return padded(sizeof *mesh) + padded(vectors_size(mesh)) * (keeps_normals ? 1 : 2);
}

static Mesh *borrow(const Mesh *lasting, bool keeps_normals, char **memory) {
    Mesh *mesh = take(memory, sizeof *mesh);
    mesh_borrow(lasting, mesh);
    mesh->attributes[ATTRIBUTE_POSITION] = take(memory, vectors_size(mesh));
    if (!keeps_normals)
        mesh->attributes[ATTRIBUTE_NORMAL] = take(memory, vectors_size(mesh));
    return mesh;
}

static size_t sums_size(const Shapes *shapes) {
    return shapes->resting ? sizeof(double[3]) * shapes->mesh->vertex_count : 0;
}

/* All that convert_frame takes. */
static size_t own_bytes(const Variations *v, const Scene *scene) {
    size_t size = padded(sizeof(Light) * v->lights.count);
    if (objects_vary(v))
        size += padded(objects_size(scene->objects->count));
    for (const Shapes *shapes = v->shapes; shapes < v->shapes + v->shapes_count; shapes++) {
        size += borrowed_size(shapes->mesh, shapes->keeps_normals) + padded(sums_size(shapes));
        if (shapes->is_split)
            size += borrowed_size(scene->objects->items[shapes->object].mesh, false);
    }
    return size;
}

static Mesh *copy_to_corners(const Mesh *from, Mesh *to) {
    for (int k = ATTRIBUTE_POSITION; k <= ATTRIBUTE_NORMAL; k++)
        for (size_t corner = 0; corner < to->vertex_count; corner++)
            memcpy(to->attributes[k] + 3 * corner,
                   from->attributes[k] + (size_t)3 * from->faces[corner], sizeof(float[3]));
    to->bounds = from->bounds;
    return to;
}

static bool convert_shape(const Shapes *shapes, size_t frame, Object *object, char **memory,
                          Task *task) {
    Mesh *mesh = borrow(shapes->mesh, shapes->keeps_normals, memory);
    MeshSource source = {.keeps_normals = shapes->keeps_normals || shapes->resting};
    source.attributes[ATTRIBUTE_POSITION].data = shapes->vertices + shapes->frame_bytes * frame;
    if (!kernels->import_mesh((Team){task, 1}, &source, mesh) || source.not_finite)
        return false;
    if (shapes->resting && !shapes->keeps_normals) {
        const Surface moved = surface_of_mesh(mesh, mesh->attributes[ATTRIBUTE_POSITION], task);
        surface_follow(&moved, shapes->resting, take(memory, sums_size(shapes)),
                       (float (*)[3])mesh->attributes[ATTRIBUTE_NORMAL]);
    }
    object->mesh =
        shapes->is_split ? copy_to_corners(mesh, borrow(object->mesh, false, memory)) : mesh;
    memcpy(object->mesh_origin, shapes->origins[frame], sizeof object->mesh_origin);
    object_place(object, &shapes->transform);
    return true;
}

static bool convert_objects(const Variations *v, size_t frame, Scene *scene, char **memory,
                            Task *task) {
    const uint32_t count = scene->objects->count;
    Objects *objects = objects_copy(scene->objects, take(memory, objects_size(count)));
    scene->objects = objects;
    for (const Shapes *shapes = v->shapes; shapes < v->shapes + v->shapes_count; shapes++)
        if (!convert_shape(shapes, frame, &objects->items[shapes->object], memory, task))
            return false;
    for (uint32_t k = 0; v->transforms && k < count; k++) {
        Affine transform;
        if (!convert_affine(v->transforms[frame * count + k], &transform))
            return false;
        object_place(&objects->items[k], &transform);
    }
    return objects_finish(objects) && objects_first_out_of_reach(objects) == count;
}

static bool convert_frame(const Variations *v, size_t frame, Scene *scene, char *memory,
                          Task *task) {
    if (v->lights.bytes) {
        Light *lights = take(&memory, sizeof *lights * v->lights.count);
        scene->lights = lights;
        scene->light_count = (uint32_t)v->lights.count;
        if (!convert_lights(v->lights, frame, scene, lights))
            return false;
    }
    if ((v->cameras.poses && !convert_camera(&v->cameras, frame, &scene->camera)) ||
        (objects_vary(v) && !convert_objects(v, frame, scene, &memory, task)))
        return false;
    scene_finish(scene);
    return true;
}

static void expand_frames(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    Expansion *work = context;
    for (size_t k = begin; k < end; k++) {
        const size_t frame = work->first + k;
        work->scenes[k] = *work->frames->scenes;
        if (convert_frame(work->frames->variations, frame, &work->scenes[k],
                          work->memory + work->own_bytes * k, work->task))
            continue;
        size_t known = work->bad_frame;
        while (frame < known && !atomic_compare_exchange_weak(&work->bad_frame, &known, frame))
            continue;
    }
}

static void run_chunks(Team team, void *context) {
    Expansion *work = context;
    const Frames *frames = work->frames;
    if (!frames->variations) {
        work->job(team, frames->scenes, 0, frames->count, work->context);
        return;
    }
    work->task = team.task;
    const size_t grain = ceil_divide(BYTES_PER_JOB, sizeof(Scene) + work->own_bytes);
    for (; work->first < frames->count; work->first += work->capacity) {
        const size_t count = MIN(work->capacity, frames->count - work->first);
        if (!parallel_ranges(team, count, grain, expand_frames, work) ||
            work->bad_frame != SIZE_MAX ||
            !work->job(team, work->scenes, work->first, count, work->context))
            return;
    }
}

bool for_each_chunk(const Frames *frames, ChunkJob *job, void *context, Arena *arena) {
    Expansion work = {frames, job, context, .bad_frame = SIZE_MAX};
    if (frames->variations) {
        work.own_bytes = own_bytes(frames->variations, frames->scenes);
        work.capacity =
            MIN(ceil_divide(BYTES_PER_CHUNK, sizeof(Scene) + work.own_bytes), frames->count);
        if (!(work.scenes = allocate_or_raise(arena, sizeof(Scene) * work.capacity)) ||
            !(work.memory = allocate_or_raise(arena, work.own_bytes * work.capacity)))
            return false;
    }
    if (!call_core(0, run_chunks, &work))
        return false;
    if (work.bad_frame != SIZE_MAX &&
        check_light_rows(frames->variations->lights, frames->scenes->cookie_count))
        PyErr_Format(
            PyExc_ValueError,
            "objects must lie within 1e18 of the origin, but frame %zu has vertices beyond",
            (size_t)work.bad_frame);
    return work.bad_frame == SIZE_MAX;
}
