/* Draws shadow maps, and keeps them for the next scene of a batch. */
#pragma once

#include "frame/painter.h"
#include "lights/shadow_plan.h"

typedef struct {
    MapKey key;
    bool is_drawn;
    float *inverse_depth;
    size_t capacity;
} CachedMap;

/* The maps last drawn. A zeroed cache is empty. */
typedef struct {
    const Objects *objects; /* that they show; NULL if none is valid */
    int slot_count;
    CachedMap slots[MOST_MAPS_AT_ONCE];
    Arena arena;
} ShadowCache;

/* Draws one map, in an arena that it resets. Returns false if the task stops. */
bool shadow_map_draw(const Objects *objects, Casters casters, const ShadowWindow *window,
                     float *inverse_depth, Painter *painters, Team team, Arena *arena)
    PER_ISA(shadow_map_draw);

/* Draws one group's maps, unless the cache has them. Returns false if the task stops. */
bool shadows_draw(ShadowCache *cache, const ShadowPlan *plan, int group, Painter *painters,
                  Team team) PER_ISA(shadows_draw);

/* Frees the memory of the slots from `first` on. */
void shadow_cache_release(ShadowCache *cache, int first) PER_ISA(shadow_cache_release);
