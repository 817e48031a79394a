#include "cuda/shadows.h"

#include "cuda/pictures.h"

/* Each map is planned with a Draw for every object, so those count against the memory too. */
enum { MOST_DRAWS_AT_ONCE = 1 << 20 };

/* A map that some frame reads. */
typedef struct {
    const ShadowPlan *plan;
    const Light *light;
    const ShadowWindow *window;
    ShadowMap *map;
    size_t offset; /* in bytes, among the maps of its projection */
    bool is_new;   /* or else the frame before has the same one */
} MapUse;

typedef struct {
    Piece *piece;
    MapUse *uses;
    size_t use_count, new_count;
    size_t bytes[2]; /* of perspective and orthographic maps, which are cleared differently */
    const MapUse **to_draw;
    Picture *pictures;
} Drawing;

static bool is_same_map(const MapUse *a, const MapUse *b) {
    const MapKey keys[2] = {map_key(a->light, a->window), map_key(b->light, b->window)};
    return SAME_BYTES(keys[0], keys[1]);
}

/* `before` are the maps of the previous frame, if it has the same geometry. */
static void list_maps(Drawing *work, const ShadowPlan *plan, int group, const MapUse *before,
                      const MapUse *before_end) {
    for (const ShadowedLight *light = plan->lights; light < plan->lights + plan->count; light++) {
        for (int k = 0; light->light->shadow_group == group && k < light->shadow.map_count; k++) {
            MapUse *use = &work->uses[work->use_count++];
            *use = (MapUse){plan, light->light->source, &light->windows[k], &light->maps[k]};
            const MapUse *twin = before;
            while (twin < before_end && !is_same_map(twin, use))
                twin++;
            use->is_new = twin == before_end;
            size_t *bytes = &work->bytes[use->map->orthographic];
            use->offset = use->is_new ? *bytes : twin->offset;
            *bytes += use->is_new ? map_bytes(&use->window->camera) : 0;
            work->new_count += use->is_new;
        }
    }
}

static size_t list_frames(Drawing *work, size_t first, Selection selection, int group) {
    const Piece *piece = work->piece;
    const Objects *objects = NULL;
    size_t end = first, previous = 0;
    while (end < piece->count && work->bytes[0] + work->bytes[1] < MOST_MAP_BYTES_AT_ONCE) {
        const GpuFrame *frame = &piece->frames[end++];
        if (!takes_part(frame, group) || !pass_reads_shadows(&frame->lighting, selection, group))
            continue;
        const size_t start = work->use_count;
        /* A caster's program may cut other holes in each frame. */
        const bool is_alike =
            objects && !piece->staged && objects_same_geometry(objects, frame->scene->objects);
        list_maps(work, &frame->shadows, group, work->uses + (is_alike ? previous : start),
                  work->uses + start);
        objects = frame->scene->objects;
        previous = start;
    }
    return end;
}

static void place_map(void *context, size_t index, int worker) {
    const Drawing *work = context;
    const MapUse *use = work->to_draw[index];
    const Objects *objects = use->plan->stage.scene->objects;
    Task *task = work->piece->team.task;
    Arena *arena = &work->piece->arenas[worker].for_pass;
    Picture *picture = &work->pictures[index];
    if (!picture_begin(picture, use->plan->stage.scene, &use->window->camera, task, arena))
        return;
    const Casters casters = find_casters(&use->plan->stage, use->light, picture->drawn);
    place_casters(objects, casters, use->window, &picture->view, picture->draws);
    picture->samples = (void *)use->map->inverse_depth;
    picture_finish(picture);
}

static bool draw_new_maps(Drawing *work) {
    Piece *piece = work->piece;
    for (size_t next = 0; next < work->use_count;) {
        size_t count = 0;
        for (size_t draws = 0; next < work->use_count && draws < MOST_DRAWS_AT_ONCE; next++) {
            const MapUse *use = &work->uses[next];
            if (use->is_new) {
                work->to_draw[count++] = use;
                draws += use->plan->stage.scene->objects->count;
            }
        }
        const bool is_drawn = parallel_for(piece->team, count, place_map, work) &&
                              rasterize_pictures(piece, work->pictures, count, true);
        reset_pass_arenas(piece);
        if (!is_drawn)
            return false;
    }
    return true;
}

/* To the inverse depth of a point infinitely far away. */
static bool clear_maps(const Drawing *work, char *memory) {
    const uint32_t minus_infinity = 0xFF800000;
    Gpu *gpu = work->piece->gpu;
    const size_t *bytes = work->bytes;
    return (!bytes[0] || gpu_fill(gpu, memory, 0, bytes[0] / sizeof(float))) &&
           (!bytes[1] ||
            gpu_fill(gpu, memory + bytes[0], minus_infinity, bytes[1] / sizeof(float)));
}

static bool draw_listed_maps(Drawing *work) {
    Gpu *gpu = work->piece->gpu;
    char *memory = gpu_scratch(gpu, SCRATCH_SHADOW_MAPS, work->bytes[0] + work->bytes[1]);
    work->to_draw =
        (const MapUse **)task_allocate(gpu->task, NULL, sizeof(MapUse *) * work->new_count);
    work->pictures = task_allocate(gpu->task, NULL, sizeof *work->pictures * work->new_count);
    for (MapUse *use = work->uses; memory && use < work->uses + work->use_count; use++)
        use->map->inverse_depth =
            (const float *)(memory + (use->map->orthographic ? work->bytes[0] : 0) + use->offset);
    const bool is_drawn =
        memory && !task_stopped(gpu->task) && clear_maps(work, memory) && draw_new_maps(work);
    memory_free((void *)work->to_draw);
    memory_free(work->pictures);
    return is_drawn;
}

static size_t count_maps(const Piece *piece, size_t first) {
    size_t count = 0;
    for (const GpuFrame *frame = piece->frames + first; frame < piece->frames + piece->count;
         frame++)
        for (uint32_t k = 0; k < frame->shadows.count; k++)
            count += frame->shadows.lights[k].shadow.map_count;
    return count;
}

size_t draw_shadow_group(Piece *piece, size_t first, Selection selection, int group) {
    const size_t most = piece->group_drawn == group ? 0 : count_maps(piece, first);
    if (most == 0)
        return piece->count;
    Drawing work = {piece, task_allocate(piece->team.task, NULL, sizeof(MapUse) * most)};
    size_t end = work.uses ? list_frames(&work, first, selection, group) : 0;
    if (work.use_count) {
        const bool has_all =
            first == 0 && end == piece->count && (piece->count == 1 || selection.light == EVERY);
        piece->group_drawn = has_all ? group : -1;
        end = draw_listed_maps(&work) ? end : 0;
    }
    memory_free(work.uses);
    return end;
}
