/* The GPU's rasteriser. One thread takes each face to the screen, and draws it if it is tiny. Any
 * other is queued as regions, each of which a warp then draws. */
#pragma once

#include "device/region_queue.h"
#include "device/strokes.h"
#include "raster/clip.h"

enum { MOST_SAMPLES_FOR_A_THREAD = 128, WARP_COLUMNS = 8 };

/* The part of a region that is `lane`'s, of a group of threads that is so many columns and rows. */
INLINE void draw_region(const RasterJob *job, const QueuedTriangle *queued, uint32_t region,
                        uint32_t lane, int columns, int rows) {
    const Triangles *t = &queued->t;
    const uint32_t across = regions_along(t, 0), place[2] = {region % across, region / across};
    PixelGrid grid = {{0, 0}, {0, 0}, {columns, rows}};
    UNROLLED for (int axis = 0; axis < 2; axis++) {
        grid.low[axis] = t->low[axis] + (int)place[axis] * REGION_SIZE;
        grid.high[axis] = MIN(grid.low[axis] + REGION_SIZE - 1, t->high[axis]);
    }
    const RasterDraw *draw = queued->draw;
    const bool is_stroke = draw_has_strokes(&draw->draw), is_small = are_small(t);
    Stroke stroke = {0};
    if (is_stroke)
        stroke = project_strokes(&draw->target->view, &draw->draw, queued->face, true).stroke;
    if (is_stroke ? !stroke_may_cover(draw, &stroke, &grid)
                  : !is_small && !may_cover(&draw->target->view, t, &grid))
        return;
    grid.low[0] += (int)lane % columns;
    grid.low[1] += (int)lane / columns;
    if (grid.low[0] > grid.high[0] || grid.low[1] > grid.high[1])
        return;
    if (is_stroke)
        scan_stroke(job, draw, queued->face, &stroke, grid);
    else if (is_small)
        scan_triangle(job, draw, queued->face, t, true, grid);
    else
        scan_triangle(job, draw, queued->face, t, false, grid);
}

static OUT_OF_LINE void draw_unqueued(const RasterJob *job, QueuedTriangle triangle) {
    for (uint32_t region = 0; region < region_count(&triangle.t) && !is_given_up(&job->lists);
         region++)
        draw_region(job, &triangle, region, 0, 1, 1);
}

INLINE void pass_on(const RasterJob *job, const RasterDraw *draw, int32_t face,
                    const Triangles *t) {
    if (!enqueue(&job->queue, draw, face, t))
        draw_unqueued(job, (QueuedTriangle){draw, face, *t});
}

/* Layers are listed a stage and a few frames at a time. */
INLINE bool is_due_in_job(const RasterJob *job, const RasterDraw *draw) {
    const Scissor *scissor = &job->lists.scissor;
    return !USES(FEATURE_LAYERS) ||
           (draw->target->frame - scissor->first[2] < scissor->size[2] &&
            (!USES(FEATURE_ORDERED) || draw->target->turns[draw->turn].stage == job->lists.stage));
}

/* Returns whether any of the triangle's box is left. */
INLINE bool cut_to_scissor(const RasterJob *job, Triangles *t) {
    if (!USES(FEATURE_LAYERS))
        return true;
    const Scissor *scissor = &job->lists.scissor;
    UNROLLED for (int axis = 0; axis < 2; axis++) {
        t->low[axis] = imax(t->low[axis], (int)scissor->first[axis]);
        t->high[axis] = imin(t->high[axis], (int)(scissor->first[axis] + scissor->size[axis]) - 1);
    }
    return !spans_are_empty(t->low, t->high);
}

static OUT_OF_LINE void draw_clipped(const RasterJob *job, const RasterDraw *draw, int32_t face) {
    const View *view = &draw->target->view;
    const Polygon polygon = clip_face(view, &draw->draw, (uint32_t)face);
    for (int first = 0; first < polygon.count - 2; first++) {
        Triangles t = polygon_fan(view, &draw->draw, &polygon, first);
        if (t.drawable && cut_to_scissor(job, &t))
            pass_on(job, draw, face, &t);
    }
}

INLINE PixelGrid whole_box(const Triangles *t) {
    return (PixelGrid){{t->low[0], t->low[1]}, {t->high[0], t->high[1]}, {1, 1}};
}

INLINE bool suits_one_thread(const View *view, const Triangles *t) {
    const int pixels = (t->high[0] - t->low[0] + 1) * (t->high[1] - t->low[1] + 1);
    return (int64_t)pixels * samples_of(view) <= MOST_SAMPLES_FOR_A_THREAD;
}

/* A stroke is queued as a triangle that has only a box, and is projected again for each region. */
INLINE void draw_stroke(const RasterJob *job, const RasterDraw *draw, int32_t face) {
    const View *view = &draw->target->view;
    const Strokes s = project_strokes(view, &draw->draw, face, true);
    Triangles box = {0};
    UNROLLED for (int axis = 0; axis < 2; axis++) box.low[axis] = s.low[axis],
                                                  box.high[axis] = s.high[axis];
    if (!s.drawable || !cut_to_scissor(job, &box))
        return;
    if (suits_one_thread(view, &box))
        scan_stroke(job, draw, face, &s.stroke, whole_box(&box));
    else
        pass_on(job, draw, face, &box);
}

INLINE void draw_faces(const RasterJob *job, Thread thread) {
    if (thread.x >= job->face_count)
        return;
    const uint32_t owner = find_owner(job->first_faces, job->draw_count, (int32_t)thread.x);
    const RasterDraw *draw = &job->draws[owner];
    if (!is_due_in_job(job, draw))
        return;
    const View *view = &draw->target->view;
    const int32_t face = (int32_t)thread.x - job->first_faces[owner];
    if (draw_has_strokes(&draw->draw)) {
        draw_stroke(job, draw, face);
        return;
    }
    Triangles t = project_faces(view, &draw->draw, face, true);
    if (t.needs_clipping) {
        draw_clipped(job, draw, face);
        return;
    }
    if (!t.drawable || !cut_to_scissor(job, &t))
        return;
    if (are_small(&t) && suits_one_thread(view, &t))
        scan_triangle(job, draw, face, &t, true, whole_box(&t));
    else
        pass_on(job, draw, face, &t);
}

INLINE void draw_regions(const RasterJob *job, Thread thread) {
    const RegionQueue *queue = &job->queue;
    const uint64_t counts = queued_counts(queue);
    for (uint32_t k = thread.x / WARP_SIZE; k < regions_in(counts) && !is_given_up(&job->lists);
         k += job->region_warps) {
        const uint32_t slot = region_owner(queue, counts, k);
        const QueuedTriangle queued = queue->triangles[slot];
        draw_region(job, &queued, k - queue->first_regions[slot], thread.x % WARP_SIZE,
                    WARP_COLUMNS, WARP_SIZE / WARP_COLUMNS);
    }
}
