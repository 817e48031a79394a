#include "cuda/pictures.h"

#include "cuda/mirror.h"
#include "cuda/screens.h"

enum {
    DRAWS_PER_JOB = 512,
    CUTOUT_FEATURES = FEATURE_CUTOUTS | FEATURE_TEXTURES | FEATURE_ORTHOGRAPHIC
};

bool picture_begin(Picture *picture, const Scene *scene, const Camera *camera, Task *task,
                   Arena *arena) {
    const Objects *objects = scene->objects;
    *picture = (Picture){scene,
                         objects,
                         view_from_camera(camera, 1),
                         viewpoint_from_camera(camera),
                         .draws = task_allocate(task, arena, sizeof(Draw) * objects->count),
                         .drawn = task_allocate(task, arena, sizeof(uint32_t[2]) * objects->count)};
    picture->first_faces = picture->drawn ? picture->drawn + objects->count : NULL;
    return picture->draws && picture->drawn;
}

static bool has_alpha_test(const Picture *picture, uint32_t object) {
    const BlendMode mode = picture->draws[object].blend_mode;
    return !picture->is_layers &&
           (mode == BLEND_CUTOUT ||
            (mode != BLEND_OPAQUE && picture->objects->items[object].may_be_solid));
}

void picture_finish(Picture *picture) {
    picture->features = picture->view.samples > 1 ? FEATURE_MULTISAMPLING : 0;
    for (uint32_t k = 0; k < picture->objects->count; k++) {
        const Draw *draw = &picture->draws[k];
        if (!draw->mesh)
            continue;
        const bool blends = draw_is_blended(draw), is_tested = has_alpha_test(picture, k);
        picture_add(picture, k, !blends || is_tested);
        picture->layer_count += blends;
        picture->features |= draw_has_strokes(draw) ? FEATURE_STROKES : 0;
        if (is_tested)
            picture->features |=
                CUTOUT_FEATURES | (blends ? FEATURE_BLENDING : 0) |
                (picture->objects->items[k].material->alpha_program ? FEATURE_ALPHA_PROGRAMS : 0);
    }
}

typedef struct {
    const Picture *picture;
    Writer *writers;
    const RasterTarget *target;
    const RasterDraw *draws;
    const int32_t *first_faces;
    uint32_t first_face;
} DrawList;

static void write_draws(void *context, size_t begin, size_t end, int worker) {
    const DrawList *list = context;
    const Picture *picture = list->picture;
    const DrawOrder *order = &picture->schedule.order;
    Writer *writer = &list->writers[worker];
    for (size_t k = begin; k < end; k++) {
        const uint32_t index = picture->drawn[k];
        const Object *object = &picture->objects->items[index];
        RasterDraw draw = {picture->draws[index], picture->objects->first_triangle[index],
                           order->count ? order->turns[order->rank[index]] : 0, list->target};
        draw.cutout = has_alpha_test(picture, index) ? mirror_object(writer, object) : NULL;
        /* Never its clustered twin. */
        draw.draw.mesh = mirror_mesh(writer, object->mesh, draw.cutout ? ATTRIBUTE_COUNT : 1);
        const uint32_t first_face = list->first_face + picture->first_faces[k];
        write_at(writer, list->draws + k, &draw, sizeof draw);
        write_at(writer, list->first_faces + k, &first_face, sizeof first_face);
    }
}

static void write_pictures(void *context, size_t begin, size_t end, int worker) {
    const Rasterizing *work = context;
    Writer *writer = &work->writers[worker];
    for (size_t p = begin; p < end; p++) {
        const Picture *picture = &work->pictures[p];
        const Start start = work->starts[p];
        RasterTarget target = {picture->view, picture->viewpoint, picture->samples, (uint32_t)p,
                               picture->turns};
        if (picture->features & FEATURE_ALPHA_PROGRAMS) {
            target.scene = mirror_scene(writer, picture->scene);
            target.depth = mirror_depth_screen(writer, picture);
        }
        DrawList list = {picture,
                         writer,
                         put(writer, &target, sizeof target),
                         work->job.draws + start.draw,
                         work->job.first_faces + start.draw,
                         start.face};
        parallel_ranges(work->teams.inner, picture->draw_count, DRAWS_PER_JOB, write_draws, &list);
    }
}

void rasterizing_write(Writer *writers, void *rasterizing) {
    Rasterizing *work = rasterizing;
    RasterJob *job = &work->job;
    work->writers = writers;
    job->queue.counts = put(writers, &(QueueCounts){0}, sizeof(QueueCounts));
    job->draws = reserve(writers, sizeof *job->draws * job->draw_count);
    job->first_faces = reserve(writers, sizeof *job->first_faces * job->draw_count);
    parallel_ranges(work->teams.outer, work->count, grain_for(work->teams.outer, work->count),
                    write_pictures, work);
}

static bool make_queue(Gpu *gpu, RegionQueue *queue) {
    const uint32_t triangles = gpu->sizes.queued_triangles, regions = gpu->sizes.queued_regions;
    const size_t words = (size_t)triangles + ceil_divide(regions, REGIONS_PER_INDEX);
    const size_t triangle_bytes = (size_t)QUEUED_TRIANGLE_SIZE * triangles;
    char *memory = gpu_scratch(gpu, SCRATCH_QUEUE, triangle_bytes + sizeof(uint32_t) * words);
    if (!memory)
        return false;
    int32_t *first_regions = (int32_t *)(memory + triangle_bytes);
    *queue = (RegionQueue){NULL,          (struct QueuedTriangle *)memory,
                           first_regions, (uint32_t *)first_regions + triangles,
                           triangles,     regions};
    return true;
}

bool rasterizing_begin(Rasterizing *work, const Piece *piece, const Picture *pictures,
                       size_t count) {
    Gpu *gpu = piece->gpu;
    *work = (Rasterizing){
        pictures, .teams = teams_for(piece->team, count),
        .starts = task_allocate(gpu->task, &piece->arenas->for_pass, sizeof(Start) * count),
        .job = {gpu->is_cancelled, .region_warps = gpu->sizes.warps}};
    RasterJob *job = &work->job;
    for (; work->starts && work->count < count; work->count++) {
        const Picture *picture = &pictures[work->count];
        if (picture->face_count > INT32_MAX - job->face_count)
            break;
        work->starts[work->count] = (Start){job->draw_count, job->face_count};
        job->draw_count += picture->draw_count;
        job->face_count += picture->face_count;
        work->features |= picture->features;
    }
    return work->starts && (!job->face_count || make_queue(gpu, &job->queue));
}

bool rasterizing_launch(Gpu *gpu, Rasterizing *work) {
    static const uint32_t BLOCK[2] = {BLOCK_THREADS, 1};
    RasterJob *job = &work->job;
    const uint32_t faces[3] = {job->face_count, 1, 1},
                   warps[3] = {job->region_warps * WARP_SIZE, 1, 1};
    return !job->face_count ||
           (gpu_launch(gpu, KERNEL_DRAW_FACES, work->features, faces, BLOCK, job) &&
            gpu_launch(gpu, KERNEL_DRAW_REGIONS, work->features, warps, BLOCK, job));
}

bool rasterize_pictures(const Piece *piece, const Picture *pictures, size_t count, bool is_shadow) {
    Rasterizing work;
    for (size_t first = 0; first < count; first += work.count) {
        if (!rasterizing_begin(&work, piece, pictures + first, count - first))
            return false;
        work.job.is_shadow = is_shadow;
        if (work.job.face_count &&
            !(upload(piece->gpu, piece->team, &piece->arenas->for_pass, rasterizing_write, &work) &&
              rasterizing_launch(piece->gpu, &work)))
            return false;
    }
    return true;
}
