#include "frame/painter.h"

INLINE void measure_coverage_as(const Patch *patch, int samples, PatchCoverage *coverage) {
    vint least = splat_int(NO_TRIANGLE), most = splat_int(0), differences = splat_int(0);
    for (int s = 0; s < samples; s++) {
        for (int row = 0; row < PATCH_BLOCKS; row++) {
            const vint *triangles = triangles_in_row(patch, s, row),
                       *first = triangles_in_row(patch, 0, row);
            UNROLLED for (int k = 0; k < PATCH_ROW_VECTORS; k++) {
                least = imin(least, triangles[k]);
                most = imax(most, triangles[k]);
                differences |= triangles[k] ^ first[k];
            }
        }
    }
    coverage->first_triangle = lowest_int(least);
    coverage->last_triangle = -lowest_int(-most);
    coverage->has_edges = !all(int_equal(differences, splat_int(0)));
}

/* Returned by value, a PatchCoverage is stored in pieces and loaded whole. That load then waits for
 * every earlier store, those to the output image among them. */
void measure_coverage(const Patch *patch, int samples, PatchCoverage *coverage) {
    if (!patch->planes)
        *coverage = (PatchCoverage){NO_TRIANGLE, NO_TRIANGLE, false};
    else if (samples == 1)
        measure_coverage_as(patch, 1, coverage);
    else
        measure_coverage_as(patch, samples, coverage);
}

INLINE void paint_batch(Painter *painter, const Patch *patch, int samples, FragmentShader *shader,
                        int choice) {
    Fragments *f = &painter->shading.fragments;
    if (painter->fragment_count == 0)
        return;
    fragments_close(f, painter->fragment_count);
    if (samples > 1 && painter->shading.plan->needs & NEED_ANCHORS)
        fragments_close_anchors(f, painter->fragment_count);
    shader(painter, choice);
    vfloat3 *colors = patch->colors;
    vfloat *alphas = patch->alphas;
    for (uint32_t k = 0, first = 0, count = painter->span_count; k < count; k++) {
        const Span span = painter->spans[k];
        vfloat3 color = unpack_colors(f, first, span.lanes);
        first += bit_count(span.lanes);
        for (int s = 0; s < samples; s++) {
            vmask covered =
                mask_from_bits(samples == 1 ? span.lanes : painter->spans[k].covered[s]);
            int at = span.vector * samples + s;
            colors[at] = choose3(covered, color, colors[at]);
            if (alphas)
                alphas[at] = choose(covered, splat(1), alphas[at]);
        }
    }
    painter->fragment_count = painter->span_count = 0;
}

typedef struct {
    int32_t first, end;
} TriangleRange;

static TriangleRange start_owner(Painter *painter, int32_t triangle) {
    const Objects *objects = painter->shading.lighting->scene->objects;
    const int32_t *first = objects->first_triangle;
    uint32_t object = painter->object;
    if (triangle < first[object] || first[object + 1] <= triangle)
        object = objects_owner(objects, triangle);
    painter_set_object(painter, object);
    return (TriangleRange){first[object], first[object + 1]};
}

/* For the span just appended. As in Direct3D's centroid sampling, a pixel that is wholly covered
 * keeps its centre, and any other takes its first covered sample. */
INLINE void place_anchors(Painter *painter, const Span *span, int sample, int samples) {
    uint32_t whole = span->lanes;
    for (int s = 0; s < samples; s++)
        whole &= span->covered[s];
    vint anchors = choose_int(mask_from_bits(whole), splat_int(CENTER_ANCHOR),
                              splat_int(sample_anchor(painter->sample_offsets[sample])));
    store_int(painter->shading.fragments.anchor + painter->fragment_count - bit_count(span->lanes),
              compress(anchors, span->lanes));
}

/* Paints one object, and returns the first triangle of the patch that comes after it. */
INLINE int32_t paint_object(Painter *painter, const Patch *shared, TriangleRange range, int samples,
                            FragmentShader *shader, int choice) {
    const Patch patch = *shared;
    vint later = splat_int(NO_TRIANGLE);
    vint pixels[PATCH_VECTORS];
    list_patch_pixels(&patch, pixels);
    for (int v = 0; v < PATCH_VECTORS; v++) {
        const int vector = patch_to_tile(&patch, v);
        uint32_t taken[MAX_SAMPLES] = {0};
        for (int s = 0; s < samples; s++) {
            vint triangles = patch.planes[s].triangle[vector];
            vmask is_later = int_less(splat_int(range.end - 1), triangles);
            later = choose_int(is_later, imin(later, triangles), later);
            uint32_t lanes =
                ALL_LANES &
                ~(mask_bits(is_later | int_less(triangles, splat_int(range.first))) | taken[s]);
            if (samples > 1 && !lanes)
                continue;
            if (samples > 1 && batch_is_full(painter))
                paint_batch(painter, &patch, samples, shader, choice);
            Span *span = append_fragments(painter, v, lanes, pixels[v], triangles - range.first);
            for (int t = 0; samples > 1 && t < samples; t++) {
                span->covered[t] =
                    (uint16_t)(lanes &
                               mask_bits(int_equal(triangles, patch.planes[t].triangle[vector])));
                taken[t] |= span->covered[t];
            }
            if (samples > 1 && painter->shading.plan->needs & NEED_ANCHORS)
                place_anchors(painter, span, s, samples);
        }
    }
    paint_batch(painter, &patch, samples, shader, choice);
    return lowest_int(later);
}

/* Most patches lie within one object, and need no packing. */
static void paint_whole(Painter *painter, Patch *patch, int32_t first_triangle, bool is_one_face,
                        FragmentShader *shader, int choice) {
    Fragments *f = &painter->shading.fragments;
    const Patch place = *patch;
    list_patch_pixels(&place, (vint *)f->pixel);
    vint *faces = (vint *)f->face;
    for (int row = 0; row < PATCH_BLOCKS; row++)
        UNROLLED for (int k = 0; k < PATCH_ROW_VECTORS; k++) *faces++ =
            triangles_in_row(&place, 0, row)[k] - first_triangle;
    fragments_close(f, BATCH_SIZE);
    f->is_rectangle = is_one_face;
    shader(painter, choice);
    patch->colors = f->color;
    for (int v = 0; place.alphas && v < PATCH_VECTORS; v++)
        place.alphas[v] = splat(1);
}

void paint_patch(Painter *painter, Patch *patch, const PatchCoverage *coverage,
                 FragmentShader *shader, int choice) {
    for (int32_t next = coverage->first_triangle; next != NO_TRIANGLE;) {
        TriangleRange range = start_owner(painter, next);
        if (patch->samples > 1) {
            next = paint_object(painter, patch, range, patch->samples, shader, choice);
        } else if (next == coverage->first_triangle && coverage->last_triangle < range.end) {
            paint_whole(painter, patch, range.first, next == coverage->last_triangle, shader,
                        choice);
            return;
        } else {
            next = paint_object(painter, patch, range, 1, shader, choice);
        }
    }
}
