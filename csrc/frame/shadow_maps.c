#include "frame/shadow_maps.h"

#include "frame/cutout.h"

typedef struct {
    View view;
    Viewpoint viewpoint;
    Bins bins;
    Painter *painters;
    Task *task;
    float *inverse_depth;
} MapDrawing;

static void draw_tile(void *context, size_t index, int worker) {
    const MapDrawing *work = context;
    const View *view = &work->view;
    Painter *painter = &work->painters[worker];
    Tile tile = {(int)(index % view->tiles[0]), (int)(index / view->tiles[0]), painter->planes};
    fragments_set_viewpoint(&painter->shading.fragments, &work->viewpoint);
    if (!rasterize_with_cutouts(&work->bins, tile, true, &painter->shading.fragments, work->task))
        tile_clear(view, tile, true);

    const int size = 1 << view->tile_shift, left = tile.x * size, top = tile.y * size;
    const int columns = MIN(size, view->size[0] - left), rows = MIN(size, view->size[1] - top);
    for (int y = 0; y < rows; y++) {
        const float *from =
            (const float *)&tile.planes->inverse_depth[block_vector(0, y / BLOCK_SIZE)] +
            (size_t)(y % BLOCK_SIZE) * BLOCK_SIZE;
        float *to = work->inverse_depth + (size_t)(top + y) * view->size[0] + left;
        for (size_t x = 0; x < (size_t)columns; x += BLOCK_SIZE)
            memcpy(to + x, from + x * BLOCK_SIZE, sizeof(float[BLOCK_SIZE]));
    }
}

bool shadow_map_draw(const Objects *objects, Casters casters, const ShadowWindow *window,
                     float *inverse_depth, Painter *painters, Team team, Arena *arena) {
    arena_reset(arena);
    Draw *draws = task_allocate(team.task, arena, sizeof *draws * objects->count);
    if (!draws)
        return false;
    MapDrawing work = {view_from_camera(&window->camera, 1),
                       viewpoint_from_camera(&window->camera),
                       {&work.view, objects, draws, 0, NULL},
                       painters,
                       team.task,
                       inverse_depth};
    place_casters(objects, casters, window, &work.view, draws);
    return bins_fill(&work.bins, false, team, arena) &&
           parallel_for(team, view_tile_count(&work.view), draw_tile, &work);
}

static bool make_room(CachedMap *slot, size_t bytes, Task *task) {
    if (bytes <= slot->capacity && slot->capacity <= 2 * bytes)
        return true;
    memory_free(slot->inverse_depth);
    slot->inverse_depth = task_allocate(task, NULL, bytes + bytes / 8);
    slot->capacity = slot->inverse_depth ? bytes + bytes / 8 : 0;
    return slot->inverse_depth;
}

bool shadows_draw(ShadowCache *cache, const ShadowPlan *plan, int group, Painter *painters,
                  Team team) {
    if (plan->count == 0)
        return true;
    const Objects *objects = plan->stage.scene->objects;
    if (!cache->objects || !objects_same_geometry(cache->objects, objects))
        for (int k = 0; k < cache->slot_count; k++)
            cache->slots[k].is_drawn = false;
    cache->objects = objects;

    int used = 0;
    for (const ShadowedLight *shadowed = plan->lights; shadowed < plan->lights + plan->count;
         shadowed++) {
        if (shadowed->light->shadow_group != group)
            continue;
        const Light *light = shadowed->light->source;
        const Casters casters = find_casters(&plan->stage, light, plan->caster_room);
        for (int k = 0; k < shadowed->shadow.map_count; k++) {
            const ShadowWindow *window = &shadowed->windows[k];
            CachedMap *slot = &cache->slots[used++];
            cache->slot_count = MAX(cache->slot_count, used);
            MapKey key = map_key(light, window);
            if (!slot->is_drawn || !SAME_BYTES(slot->key, key)) {
                slot->key = key;
                slot->is_drawn = make_room(slot, map_bytes(&key.camera), team.task) &&
                                 shadow_map_draw(objects, casters, window, slot->inverse_depth,
                                                 painters, team, &cache->arena);
            }
            if (!slot->is_drawn)
                return false;
            shadowed->maps[k].inverse_depth = slot->inverse_depth;
        }
    }
    shadow_cache_release(cache, used);
    return true;
}

void shadow_cache_release(ShadowCache *cache, int first) {
    for (; cache->slot_count > first; cache->slot_count--) {
        CachedMap *slot = &cache->slots[cache->slot_count - 1];
        memory_free(slot->inverse_depth);
        *slot = (CachedMap){0};
    }
}
