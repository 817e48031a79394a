#include "frame/ordered.h"

#include "frame/pass_draws.h"

typedef struct {
    Painter *painter;
    const View *view;
    const Framebuffer *buffer;
    PassState pass;
    int32_t corner;
    uint32_t draw;
    PassResults results;
} Drawing;

static void merge(const Drawing *work, const Visits *visits) {
    const Shading *s = &work->painter->shading;
    const RenderState *state = &work->pass.state;
    const PassResults *results = &work->results;
    const int samples = work->view->samples;
    uint32_t first = 0;
    for (int k = 0; k < visits->count; first += bit_count(visits->vectors[k++].lanes)) {
        const Covered *covered = &visits->vectors[k];
        const uint32_t lanes = covered->lanes;
        const vfloat3 color = unpack_colors(&s->fragments, first, lanes);
        const vfloat offset =
            has_offset(state) ? unpack_fragments(results->depth_offset, 1, first, lanes) : splat(0);
        const vmask is_kept = less(splat(0), unpack_fragments(results->kept, 1, first, lanes));
        Incoming in = {{color.x, color.y, color.z, unpack_fragments(s->opacity, 1, first, lanes)},
                       .is_back = less(unpack_fragments(results->side, 1, first, lanes), splat(0))};
        for (int sample = 0; sample < samples; sample++) {
            in.inverse_depth = offset_depth(visits->inverse_depth[sample][k], offset,
                                            work->view->far_inverse_depth);
            in.covered = mask_from_bits(covered->covered[sample]) & is_kept;
            framebuffer_merge(work->buffer, state, covered->vector, sample, samples, &in);
        }
    }
}

/* Shades them all before testing any, since whether one is discarded can decide the next's tests.
 */
static void draw_visits(void *context, uint32_t object, Visits *visits) {
    (void)object;
    Drawing *work = context;
    Painter *painter = work->painter;
    for (const Covered *covered = visits->vectors; covered < visits->vectors + visits->count;
         covered++)
        append_fragments(painter, covered->vector, covered->lanes,
                         vector_pixels(covered->vector, TILE_BLOCKS) + work->corner,
                         splat_int(covered->face));
    fragments_close(&painter->shading.fragments, painter->fragment_count);
    painter->fragment_count = painter->span_count = 0;
    if (task_stopped(painter->shading.lighting->task))
        return;
    shade_draw(&painter->shading, &work->pass, work->draw, &work->results);
    merge(work, visits);
}

void draw_in_order(Painter *painter, const Bins *bins, Tile tile, const Framebuffer *buffer,
                   TileFaces faces, Task *task) {
    painter_set_object(painter, faces.entries->object);
    Drawing work = {painter, bins->view, buffer, pass_state(painter->shading.material),
                    tile_corner(bins->view, tile)};
    const uint32_t draws = draws_of_pass(&work.pass, painter->shading.plan);
    tile.planes = needs_only_nearer(&work.pass.state) ? buffer->planes : painter->planes;
    if (draws && tile.planes == painter->planes)
        tile_clear(bins->view, tile, true);
    for (; work.draw < draws && !task_stopped(task); work.draw++)
        tile_visit(bins, tile, whole_tile(bins->view), faces.entries, faces.count,
                   (Visitor){draw_visits, &work}, task);
}
