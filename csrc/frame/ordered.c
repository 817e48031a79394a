#include "frame/ordered.h"

#include "frame/depth_stencil.h"
#include "materials/forward.h"
#include "materials/shader_passes.h"
#include "shade/surface.h"

typedef struct {
    Painter *painter;
    const View *view;
    const Framebuffer *buffer;
    const RenderState *state;
    int32_t corner;
    int light; /* of an add pass */
    /* For each fragment. Unpacking reads one vector too far. */
    vfloat kept[BATCH_VECTORS + 1], side[BATCH_VECTORS + 1], depth_offset[BATCH_VECTORS + 1];
} Drawing;

/* A pass that filters what lies behind it does so to each part of the image alike. */
static bool is_filter(const Blend *blend) {
    return blend->source == FACTOR_DESTINATION ||
           (blend->source == FACTOR_ZERO && blend->destination != FACTOR_ZERO);
}

static void shade(Drawing *work) {
    Shading *s = &work->painter->shading;
    Fragments *f = &s->fragments;
    if (s->material->model == MODEL_SHADER) {
        shader_shade_pass(s, work->light, is_filter(&work->state->color), work->kept);
    } else {
        forward_shade(s);
        EACH_VECTOR (v, f) {
            const bool is_cutout = s->material->blend_mode == BLEND_CUTOUT;
            work->kept[v] =
                is_cutout ? choose(passes_alpha_test(f, v), splat(1), splat(0)) : splat(1);
            s->opacity[v] = s->material->pass ? saturate(alpha_at(f, v)) : splat(1);
        }
    }
    EACH_VECTOR (v, f)
        work->side[v] = s->material->double_sided ? f->side[v] : splat(1);
}

static void merge(const Drawing *work, const Visits *visits, bool has_offset) {
    const Shading *s = &work->painter->shading;
    const int samples = work->view->samples;
    uint32_t first = 0;
    for (int k = 0; k < visits->count; first += bit_count(visits->vectors[k++].lanes)) {
        const Covered *covered = &visits->vectors[k];
        const uint32_t lanes = covered->lanes;
        const vfloat3 color = unpack_colors(&s->fragments, first, lanes);
        const vfloat offset =
            has_offset ? unpack_fragments(work->depth_offset, 1, first, lanes) : splat(0);
        const vmask is_kept = less(splat(0), unpack_fragments(work->kept, 1, first, lanes));
        Incoming in = {{color.x, color.y, color.z, unpack_fragments(s->opacity, 1, first, lanes)},
                       .is_back = less(unpack_fragments(work->side, 1, first, lanes), splat(0))};
        for (int sample = 0; sample < samples; sample++) {
            in.inverse_depth = visits->inverse_depth[sample][k] - offset;
            in.covered = mask_from_bits(covered->covered[sample]) & is_kept;
            framebuffer_merge(work->buffer, work->state, covered->vector, sample, samples, &in);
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
    shade(work);
    if (has_offset(work->state))
        find_depth_offsets(&painter->shading.fragments, &painter->shading.lighting->scene->camera,
                           work->state, work->depth_offset);
    merge(work, visits, has_offset(work->state));
}

/* If so, the rasteriser may leave out what the depths hide already. */
static bool needs_only_nearer(const RenderState *state) {
    return state->depth_test >= COMPARE_NEVER && state->depth_test <= COMPARE_LESS_OR_EQUAL &&
           !has_offset(state) && !state_uses_stencil(state);
}

void draw_in_order(Painter *painter, const Bins *bins, Tile tile, const Framebuffer *buffer,
                   TileFaces faces, Task *task) {
    painter_set_object(painter, faces.entries->object);
    const ShaderPass *pass = painter->shading.material->pass;
    Drawing work = {painter, bins->view, buffer, pass ? &pass->state : &OPAQUE_STATE,
                    tile_corner(bins->view, tile)};
    const bool is_add = pass && pass->kind == PASS_ADD;
    uint32_t draws =
        is_add ? shader_add_light_count(painter->shading.plan) : !pass || pass->kind == PASS_BASE;
    if (is_add && pass->sums_lights)
        draws = MIN(draws, 1);
    tile.planes = needs_only_nearer(work.state) ? buffer->planes : painter->planes;
    if (draws && tile.planes == painter->planes)
        tile_clear(bins->view, tile, true);
    for (uint32_t k = 0; k < draws && !task_stopped(task); k++) {
        work.light = is_add && pass->sums_lights ? EVERY : (int)k;
        tile_visit(bins, tile, whole_tile(bins->view), faces.entries, faces.count,
                   (Visitor){draw_visits, &work}, task);
    }
}
