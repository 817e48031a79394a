#include "frame/blending.h"

#include "frame/backlog.h"
#include "frame/face_sort.h"
#include "materials/forward.h"

typedef struct Blender {
    Painter *painter;
    Task *task;
    Arena *arena;
    const Bins *bins;
    Tile tile;
    TileFaces faces;
    size_t face_count;
    FaceSorter sorter;
    bool holds_tile; /* if not, the A-buffer is filled for each patch, or part of one */

    Patch *patch;
    const Covered *batch[BATCH_SIZE]; /* where the painter's fragments came from */
    uint32_t batch_count;

    Backlog backlog;
    ABuffer fragments;
} Blender;

INLINE void set_aside(Blender *blender, const Covered *covered, vfloat3 color, vfloat opacity) {
    const int32_t first_triangle = blender->bins->objects->first_triangle[blender->painter->object];
    backlog_add(&blender->backlog,
                (Waiting){color, opacity, covered, first_triangle + covered->face});
}

INLINE void blend_batch_as(Blender *blender, int samples) {
    const Shading *shading = &blender->painter->shading;
    const Patch patch = *blender->patch;
    for (uint32_t k = 0, first = 0, count = blender->batch_count; k < count; k++) {
        const Covered *covered = blender->batch[k];
        const bool is_in_place = covered->lanes == ALL_LANES && first % LANES == 0;
        const vfloat3 color = is_in_place
                                  ? shading->fragments.color[first / LANES]
                                  : unpack_colors(&shading->fragments, first, covered->lanes);
        const vfloat opacity = is_in_place
                                   ? shading->opacity[first / LANES]
                                   : unpack_fragments(shading->opacity, 1, first, covered->lanes);
        first += bit_count(covered->lanes);
        if (blender->fragments.is_unsorted[covered->vector])
            set_aside(blender, covered, color, opacity);
        else
            for (int s = 0; s < samples; s++)
                blend_lanes(&patch, tile_to_patch(covered->vector) * samples + s,
                            covered->covered[s], color, opacity);
    }
}

/* As for opaque faces, a pixel that is wholly covered keeps its centre, and any other takes its
 * first covered sample. */
static void place_anchors(const Blender *blender) {
    const View *view = blender->bins->view;
    Fragments *f = &blender->painter->shading.fragments;
    uint32_t first = 0;
    for (uint32_t k = 0; k < blender->batch_count; k++) {
        const Covered *covered = blender->batch[k];
        vint anchors = splat_int(CENTER_ANCHOR);
        uint32_t whole = covered->lanes;
        for (int s = 0; s < view->samples; s++)
            whole &= covered->covered[s];
        for (int s = view->samples; s-- > 0;)
            anchors = choose_int(mask_from_bits(covered->covered[s] & ~whole),
                                 splat_int(sample_anchor(view->sample_offsets[s])), anchors);
        store_int(f->anchor + first, compress(anchors, covered->lanes));
        first += bit_count(covered->lanes);
    }
    fragments_close_anchors(f, first);
}

static void blend_batch(Blender *blender) {
    Painter *painter = blender->painter;
    if (painter->fragment_count == 0)
        return;
    fragments_close(&painter->shading.fragments, painter->fragment_count);
    if (blender->patch->samples > 1 && painter->shading.plan->needs & NEED_ANCHORS)
        place_anchors(blender);
    forward_shade(&painter->shading);
    if (blender->patch->samples == 1)
        blend_batch_as(blender, 1);
    else
        blend_batch_as(blender, blender->patch->samples);
    painter->fragment_count = blender->batch_count = 0;
}

/* Appends vectors to the batch until it is full, and returns the first that is left. */
INLINE const Covered *append_vectors(Blender *blender, const Covered *covered, const Covered *end) {
    Painter *painter = blender->painter;
    Fragments *f = &painter->shading.fragments;
    const int32_t corner = tile_corner(blender->bins->view, blender->tile);
    uint32_t count = painter->fragment_count, sources = blender->batch_count;
    for (; covered < end && count <= BATCH_SIZE - LANES; covered++) {
        const uint32_t lanes = covered->lanes;
        const vint pixels = vector_pixels(covered->vector, TILE_BLOCKS) + corner;
        store_int(f->pixel + count, lanes == ALL_LANES ? pixels : compress(pixels, lanes));
        store_int(f->face + count, splat_int(covered->face));
        blender->batch[sources++] = covered;
        count += bit_count(lanes);
    }
    painter->fragment_count = count;
    blender->batch_count = sources;
    return covered;
}

/* Whether the run and the next few are one face's rows over the whole patch. */
static bool covers_patch(const ABuffer *fragments, const Run *run) {
    const Run *first = run;
    const Covered *top = &fragments->vectors[run->first];
    for (int row = 0; run->is_row && run->object == first->object; row++) {
        const Covered *covered = &fragments->vectors[run->first];
        if (covered->face != top->face || tile_to_patch(covered->vector) != row * PATCH_ROW_VECTORS)
            return false;
        if (row == PATCH_BLOCKS - 1 || run->next == NO_RUN)
            return row == PATCH_BLOCKS - 1;
        run = &fragments->runs[run->next];
    }
    return false;
}

/* A large face that is in order needs no packing and no masks. */
static void blend_whole(Blender *blender, int32_t face) {
    Shading *shading = &blender->painter->shading;
    Fragments *f = &shading->fragments;
    const Patch patch = *blender->patch;
    list_patch_pixels(&patch, (vint *)f->pixel);
    for (int v = 0; v < PATCH_VECTORS; v++)
        store_int(f->face + (size_t)v * LANES, splat_int(face));
    fragments_close(f, BATCH_SIZE);
    f->is_rectangle = true;
    forward_shade(shading);
    if (patch.samples == 1 && !patch.alphas) /* the usual case gets a loop without branches */
        for (int v = 0; v < PATCH_VECTORS; v++)
            blend_over(&patch, v, f->color[v], shading->opacity[v]);
    else
        for (int v = 0; v < PATCH_VECTORS; v++)
            for (int s = 0; s < patch.samples; s++)
                blend_over(&patch, v * patch.samples + s, f->color[v], shading->opacity[v]);
}

static void shade_runs(Blender *blender, const PatchList *list) {
    Painter *painter = blender->painter;
    const ABuffer *fragments = &blender->fragments;
    for (size_t index = list->first_run; index != NO_RUN; index = fragments->runs[index].next) {
        const Run *run = &fragments->runs[index];
        const Covered *next = fragments->vectors + run->first, *end = fragments->vectors + run->end;
        if (index == list->first_run || run->object != painter->object) {
            blend_batch(blender);
            painter_set_object(painter, run->object);
        }
        if (!list->is_unsorted && covers_patch(fragments, run)) {
            blend_batch(blender);
            blend_whole(blender, next->face);
            for (int row = 1; row < PATCH_BLOCKS; row++)
                index = fragments->runs[index].next;
        } else {
            while ((next = append_vectors(blender, next, end)) < end)
                blend_batch(blender);
        }
    }
    blend_batch(blender);
}

static const PatchList *list_of_patch(const Blender *blender) {
    return &blender->fragments.patches[patch_of_vector(blender->patch->first_vector)];
}

/* Blends what the A-buffer holds of the patch. */
static void blend_list(Blender *blender) {
    const PatchList *list = list_of_patch(blender);
    Backlog *backlog = &blender->backlog;
    if (list->is_unsorted &&
        !backlog_begin(backlog, &blender->fragments, list, blender->task, blender->arena))
        return;
    shade_runs(blender, list);
    if (list->is_unsorted)
        backlog_blend(backlog, &blender->fragments, blender->patch, blender->task, blender->arena);
}

static bool fill_window(Blender *blender, Window window) {
    return a_buffer_fill(&blender->fragments, blender->bins, blender->tile, window, &blender->faces,
                         blender->task);
}

/* Where fragments are too many, fewer pixels are taken at a time. But each window projects all of
 * the tile's faces, so where that would cost more than its fragments, the A-buffer grows instead.
 */
/* NOLINTNEXTLINE(misc-no-recursion): twice, from a patch to a block */
static void blend_window(Blender *blender, Window window) {
    enum { FACES_PER_VECTOR = 4 };
    ABuffer *fragments = &blender->fragments;
    const size_t demand = a_buffer_demand(fragments, window);
    const int half = window.size / 2;
    if (demand == 0 || task_stopped(blender->task))
        return;
    if (window.size > BLOCK_SIZE &&
        demand > MAX(fragments->capacity, blender->face_count / FACES_PER_VECTOR))
        for (int k = 0; k < 4; k++)
            blend_window(blender, (Window){window.x + k % 2 * half, window.y + k / 2 * half, half});
    else if (a_buffer_reserve(fragments, demand, blender->task, blender->arena) &&
             fill_window(blender, window))
        blend_list(blender);
}

static Blender *create_blender(Painter *painter, int samples, Task *task, Arena *arena) {
    Blender *blender = task_allocate(task, arena, sizeof *blender);
    if (!blender || !a_buffer_create(&blender->fragments, samples, task, arena))
        return NULL;
    blender->painter = painter;
    blender->task = task;
    blender->arena = arena;
    blender->sorter = (FaceSorter){0};
    blender->backlog = (Backlog){0};
    blender->batch_count = 0;
    return blender;
}

/* Whether the tile's faces are large, many layers deep, and perhaps out of order. */
static bool is_worth_sorting(const Blender *blender) {
    enum { LEAST_LAYERS = 8, LEAST_FACE_PIXELS = 64 };
    const ABuffer *fragments = &blender->fragments;
    const size_t side = whole_tile(blender->bins->view).size, pixels = fragments->count * LANES;
    bool is_unsorted = !blender->holds_tile;
    for (size_t k = 0; k < COUNT_OF(fragments->patches); k++)
        is_unsorted |= fragments->patches[k].is_unsorted;
    return is_unsorted && pixels > LEAST_LAYERS * side * side &&
           pixels > LEAST_FACE_PIXELS * blender->face_count;
}

bool blend_begin_tile(Painter *painter, const Bins *bins, Tile tile, TileFaces faces, Task *task,
                      Arena *arena) {
    if (!painter->blender)
        painter->blender = create_blender(painter, bins->view->samples, task, arena);
    Blender *blender = painter->blender;
    if (!blender)
        return false;
    blender->bins = bins;
    blender->tile = tile;
    blender->faces = faces;
    blender->face_count = count_faces(faces);
    blender->fragments.has_solid_parts = painter->blended_faces.has_solid_parts;
    blender->holds_tile = fill_window(blender, whole_tile(bins->view));
    if (is_worth_sorting(blender)) {
        blender->faces = sort_faces(&blender->sorter, faces, bins->draws, task, arena);
        if (blender->holds_tile)
            fill_window(blender, whole_tile(bins->view));
    }
    return !task_stopped(task);
}

void blend_patch(Painter *painter, Patch *patch, vfloat3 *colors, vfloat *alphas) {
    Blender *blender = painter->blender;
    const View *view = blender->bins->view;
    blender->patch = patch;
    if (!blender->holds_tile) {
        const int within_tile = whole_tile(view).size - 1;
        move_patch(patch, view->samples, colors, alphas);
        blend_window(blender, (Window){patch->x & within_tile, patch->y & within_tile, PATCH_SIZE});
        return;
    }
    const PatchList *list = list_of_patch(blender);
    if (list->first_run == NO_RUN)
        return;
    const bool samples_differ = list->has_edges || list->is_unsorted;
    move_patch(patch, samples_differ ? view->samples : patch->samples, colors, alphas);
    blend_list(blender);
}
