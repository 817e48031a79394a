#include "frame/tally.h"

#include "frame/cutout.h"
#include "frame/depth_stencil.h"
#include "shade/interpolate.h"

/* A built-in material's blended base pass, and its add passes, as far as they matter here. */
static const RenderState SEE_THROUGH_STATE = {
    .depth_test = COMPARE_LESS_OR_EQUAL, .color_mask = 15, .color = {FACTOR_ONE, FACTOR_ONE}};

/* One sweep over an object's faces. It may stand for several add passes, which would be alike. */
typedef struct {
    const Tally *tally;
    Painter *painter;
    const RenderState *state;
    int32_t corner;
    int32_t weights[MOST_TALLIED]; /* what a fragment adds to each target */
    bool counts_lights;
    vmask is_back[MOST_VISITS];
    vfloat depth_offset[MOST_VISITS];
} Sweep;

static bool leaves_a_mark(const RenderState *state) {
    return state->writes_depth || state_uses_stencil(state);
}

static bool hides_what_is_behind(const RenderState *state) {
    const Blend *blend = &state->color;
    return blend->operation == MERGE_ADD && blend->destination == FACTOR_ZERO &&
           blend->source != FACTOR_DESTINATION && blend->source != FACTOR_ONE_MINUS_DESTINATION &&
           (state->color_mask | MASK_ALPHA) == 15;
}

/* Finds what only a stencil test or a polygon offset asks of the visited faces. */
static void find_sides_and_offsets(Sweep *sweep, const Visits *visits) {
    Fragments *f = &sweep->painter->shading.fragments;
    spread_visits(visits, sweep->corner, f);
    interpolate_geometry(f, NEED_SIDE);
    EACH_VECTOR (v, f)
        sweep->is_back[v] = less(f->side[v], splat(0));
    if (has_offset(sweep->state))
        find_depth_offsets(f, &sweep->painter->shading.lighting->scene->camera, sweep->state,
                           sweep->depth_offset);
}

/* Finds the lanes in which any sample passes. A visit's own `lanes` are those not discarded. */
INLINE void test_visits_as(const Sweep *sweep, const Visits *visits, const RenderState *state,
                           int samples, vmask *restrict shaded) {
    vfloat *depths = sweep->tally->inverse_depths;
    vint *stencils = sweep->tally->stencil;
    for (int k = 0, count = visits->count; k < count; k++) {
        const Covered *visit = &visits->vectors[k];
        const vmask is_kept = mask_from_bits(visit->lanes);
        shaded[k] = mask_from_bits(0);
        for (int s = 0; s < samples; s++) {
            const int at = s * TILE_VECTORS + visit->vector;
            vfloat incoming = visits->inverse_depth[s][k];
            if (has_offset(state))
                incoming = offset_depth(incoming, sweep->depth_offset[k],
                                        sweep->tally->bins->view->far_inverse_depth);
            vfloat depth = depths[at];
            vint stencil = stencils[at];
            shaded[k] |= test_depth_and_stencil(state, mask_from_bits(visit->covered[s]),
                                                sweep->is_back[k], incoming, &depth, &stencil);
            if (state->writes_depth)
                depths[at] = choose(is_kept, depth, depths[at]);
            if (state_uses_stencil(state))
                stencils[at] = choose_int(is_kept, stencil, stencils[at]);
        }
    }
}

/* The states of built-in materials get loops of their own. */
static void test_visits(const Sweep *sweep, const Visits *visits, vmask *shaded) {
    const int samples = sweep->tally->bins->view->samples;
    if (samples == 1 && sweep->state == &OPAQUE_STATE)
        test_visits_as(sweep, visits, &OPAQUE_STATE, 1, shaded);
    else if (samples == 1 && sweep->state == &SEE_THROUGH_STATE)
        test_visits_as(sweep, visits, &SEE_THROUGH_STATE, 1, shaded);
    else
        test_visits_as(sweep, visits, sweep->state, samples, shaded);
}

/* A count that would overflow stays at the greatest. */
INLINE void add_to_count(vint *count, vmask lanes, vint more) {
    *count = choose_int(lanes, imin(*count, INT32_MAX - more) + more, *count);
}

/* For each fragment of the batch, how many of the object's lights have it in range and in cone. */
static void count_lights(Shading *s, vfloat *restrict counts) {
    Fragments *f = &s->fragments;
    const ObjectLighting *plan = s->plan;
    interpolate_geometry(f, 0);
    const BatchBounds bounds = batch_bounds(f->position, f->vectors);
    for (uint32_t first = 0; first < plan->pixel_light_count; first += LANES) {
        const vmask near = first_lanes(plan->pixel_light_count - first) &
                           spheres_reach(&plan->pixel_lights[first / LANES], &bounds);
        for (uint32_t left = mask_bits(near); left && !shading_is_abandoned(s); left &= left - 1) {
            const PlacedLight *placed =
                &s->lighting->lights[pixel_light_at(plan, first + first_bit(left))];
            PixelLight light;
            if (!pixel_light_prepare(placed, 1, f->position, f->vectors, &bounds, &s->masks,
                                     &light))
                continue;
            EACH_VECTOR (v, f)
                counts[v] += choose(less(splat(0), incident_light(&light, f->position, v).reach),
                                    splat(1), splat(0));
        }
    }
}

/* An opaque fragment's lights replace the pixel's, and a blended one's are added to them. */
static void tally_lights(const Sweep *sweep, const Visits *visits, const vmask *shaded) {
    Painter *painter = sweep->painter;
    for (int k = 0; k < visits->count; k++) {
        const Covered *visit = &visits->vectors[k];
        append_fragments(painter, visit->vector, mask_bits(shaded[k]) & visit->lanes,
                         vector_pixels(visit->vector, TILE_BLOCKS) + sweep->corner,
                         splat_int(visit->face));
    }
    if (painter->fragment_count == 0)
        return;
    vfloat lights[BATCH_VECTORS + 1] = {0}; /* unpacking reads one vector too far */
    fragments_close(&painter->shading.fragments, painter->fragment_count);
    count_lights(&painter->shading, lights);
    const bool hides = hides_what_is_behind(sweep->state);
    for (uint32_t k = 0, first = 0; k < painter->span_count; k++) {
        const Span *span = &painter->spans[k];
        const vmask lanes = mask_from_bits(span->lanes);
        vint *count = &sweep->tally->counts[span->vector];
        if (hides)
            *count = choose_int(lanes, splat_int(0), *count);
        add_to_count(
            count, lanes,
            to_int(choose(lanes, unpack_fragments(lights, 1, first, span->lanes), splat(0))));
        first += bit_count(span->lanes);
    }
    painter->fragment_count = painter->span_count = 0;
}

static void tally_fragments(const Visits *visits, const vmask *lanes, int32_t weight,
                            vint *restrict counts) {
    for (int k = 0; weight && k < visits->count; k++)
        add_to_count(&counts[visits->vectors[k].vector], lanes[k], splat_int(weight));
}

static void tally_visits(void *context, uint32_t object, Visits *visits) {
    Sweep *sweep = context;
    Painter *painter = sweep->painter;
    const RenderState *state = sweep->state;
    const Tally *tally = sweep->tally;
    vmask covered[MOST_VISITS], shaded[MOST_VISITS];
    for (int k = 0; k < visits->count; k++)
        covered[k] = mask_from_bits(visits->vectors[k].lanes);
    if (state_uses_stencil(state) || has_offset(state))
        find_sides_and_offsets(sweep, visits);
    if (painter->shading.material->blend_mode == BLEND_CUTOUT &&
        (leaves_a_mark(state) || sweep->counts_lights))
        test_alpha(&(AlphaTest){tally->bins, sweep->corner, &painter->shading.fragments}, object,
                   visits);
    test_visits(sweep, visits, shaded);
    for (size_t k = 0; k < tally->target_count; k++)
        tally_fragments(visits,
                        tally->targets[k].output->kind == OUTPUT_FRAGMENTS ? shaded : covered,
                        sweep->weights[k], tally->counts + k * TILE_VECTORS);
    if (sweep->counts_lights)
        tally_lights(sweep, visits, shaded);
}

/* Of the passes from `first` to `last`, how many an output counts the fragments of. */
static int32_t weight_for(const Output *output, int first, int last) {
    const int pass = output->selection.pass;
    if (output->kind == OUTPUT_LIGHTS_REACHING)
        return 0;
    return pass == EVERY ? last - first + 1 : first <= pass && pass <= last;
}

static void sweep_faces(const Tally *tally, Painter *painter, Tile tile, TileFaces faces,
                        const RenderState *state, int first_pass, int last_pass) {
    Sweep sweep = {tally, painter, state, tile_corner(tally->bins->view, tile),
                   .counts_lights = tally->targets->output->kind == OUTPUT_LIGHTS_REACHING &&
                                    first_pass == 0 && state->color_mask > MASK_ALPHA};
    bool matters = sweep.counts_lights || leaves_a_mark(state);
    for (size_t k = 0; k < tally->target_count; k++)
        matters |=
            (sweep.weights[k] = weight_for(tally->targets[k].output, first_pass, last_pass)) > 0;
    if (matters)
        tile_visit(tally->bins, tile, whole_tile(tally->bins->view), faces.entries, faces.count,
                   (Visitor){tally_visits, &sweep}, painter->shading.lighting->task);
}

void tally_object(const Tally *tally, Painter *painter, Tile tile, TileFaces faces) {
    painter_set_object(painter, faces.entries->object);
    const Material *material = painter->shading.material;
    const ShaderPass *pass = material->pass;
    const bool is_shader = material->model == MODEL_SHADER;
    const RenderState *state = pass                            ? &pass->state
                               : material_is_blended(material) ? &SEE_THROUGH_STATE
                                                               : &OPAQUE_STATE;
    if (!pass || pass->kind == PASS_BASE)
        sweep_faces(tally, painter, tile, faces, state, 0, 0);
    if (is_shader && pass && pass->kind != PASS_ADD)
        return;

    /* An add pass meets what the one before it left. Depths are settled after the first, whatever
     * the test, so only a stencil can tell the later ones apart. */
    state = is_shader ? state : &SEE_THROUGH_STATE;
    const int adds = (int)painter->shading.plan->add_passes;
    const int distinct = state_uses_stencil(state) ? adds : MIN(adds, state->writes_depth ? 2 : 1);
    for (int k = 1; k <= distinct && !task_stopped(painter->shading.lighting->task); k++)
        sweep_faces(tally, painter, tile, faces, state, k, k == distinct ? adds : k);
}

void tally_clear(const Tally *tally, Tile tile) {
    const View *view = tally->bins->view;
    tile_clear(view, tile, true); /* and stays so: the rasteriser must leave nothing out */
    for (int at = 0; at < TILE_VECTORS * view->samples; at++) {
        tally->inverse_depths[at] = splat(view->far_inverse_depth);
        tally->stencil[at] = splat_int(0);
    }
    memset(tally->counts, 0, sizeof(vint) * TILE_VECTORS * tally->target_count);
}
