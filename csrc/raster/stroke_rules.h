/* Which samples a point or a line covers, and at what inverse depth. As with rules.h, the CPU's
 * tiles and the GPU's threads both follow these from here. */
#pragma once

#include <math.h>

#include "raster/clip.h"

/* In pixels from the middle of the screen. A point has only `x`, `y`, `reach` and
 * `inverse_depth`. */
typedef struct {
    vfloat x, y;         /* where it starts */
    vfloat run_x, run_y; /* from there to its end */
    vfloat reach;        /* half its width, and for a line that times its length */
    vfloat length_squared;
    vfloat inverse_depth, slope; /* at the start, and per unit of dot(run, sample - start) */
} Stroke;

typedef struct {
    Stroke stroke;
    vint low[2], high[2]; /* the pixels of the image whose samples may be covered, inclusive */
    vmask drawable;
} Strokes;

/* A stroke's depth is tested as if it were nearer by its width, and a line's by this many pixels
 * more, so that a surface on which it lies does not cut into it. */
#define LINE_LIFT 2.0f

INLINE vfloat lifted(const View *view, vfloat inverse_depth, float pixels) {
    const float lift = pixels * view->pixel_size;
    return view->orthographic ? inverse_depth + lift : inverse_depth * (1 + lift);
}

/* Less than a subpixel to the left and up, so that a sample on a stroke's left or top edge is
 * inside, as on a triangle's. The shifts differ, or a diagonal edge would not move. */
INLINE void place_start(const ScreenPoints *start, Stroke *s) {
    s->x = scale_add(to_float(start->x), 1.0f / SUBPIXELS, -0.25f / SUBPIXELS);
    s->y = scale_add(to_float(start->y), 1.0f / SUBPIXELS, -0.5f / SUBPIXELS);
}

/* How far past its ends a stroke may cover samples, in subpixels, with room for rounding. */
INLINE int32_t stroke_margin(const Mesh *mesh) {
    return (int32_t)(mesh->stroke_width * (0.5f * SUBPIXELS)) + 4;
}

INLINE void bound_strokes(const View *view, const Mesh *mesh, const ScreenPoints *a,
                          const ScreenPoints *b, vmask valid, Strokes *out) {
    const int32_t margin = stroke_margin(mesh);
    pixel_span(view, 0, wrapping_add(imin(a->x, b->x), -margin),
               wrapping_add(imax(a->x, b->x), margin), &out->low[0], &out->high[0]);
    pixel_span(view, 1, wrapping_add(imin(a->y, b->y), -margin),
               wrapping_add(imax(a->y, b->y), margin), &out->low[1], &out->high[1]);
    out->drawable = valid & mask_not(spans_are_empty(out->low, out->high));
}

INLINE vmask between_planes(const View *view, vfloat depth) {
    return less_equal(splat(view->near_depth), depth) & less_equal(depth, splat(view->far_depth));
}

INLINE vfloat3 corners_on_screen(const Draw *draw, const vint *corners) {
    return transform_point(draw->screen_from_object,
                           gather3(draw->mesh->attributes[ATTRIBUTE_POSITION], corners));
}

INLINE Strokes project_points(const View *view, const Draw *draw, const vint corners[3],
                              vmask active) {
    const float width = draw->mesh->stroke_width;
    const vfloat3 screen = corners_on_screen(draw, &corners[0]);
    vuint overflow = {0};
    const ScreenPoints center = snap_points(view, screen, &overflow);
    Strokes out = {0};
    place_start(&center, &out.stroke);
    out.stroke.reach = splat(0.5f * width);
    out.stroke.inverse_depth = lifted(view, center.inverse_depth, width);
    bound_strokes(view, draw->mesh, &center, &center,
                  active & between_planes(view, screen.z) & within_guard_band(overflow), &out);
    return out;
}

/* No fixed lift clears a surface that is seen at a grazing angle. If a line's third corner spans
 * that surface, this is how much nearer it comes within the line's width, as for glPolygonOffset.
 */
INLINE vfloat surface_lift(const View *view, const vfloat3 screen[3], float width) {
    const vfloat3 normal = cross(sub3(screen[1], screen[0]), sub3(screen[2], screen[0]));
    const vfloat slope = (vabs(normal.x) + vabs(normal.y)) /
                         vabs(view->orthographic ? normal.z : dot(normal, screen[0]));
    /* Edge-on, the slope has no bound, but the face reaches no further than its corners. */
    const vfloat nearest = vmin(vmin(screen[0].z, screen[1].z), screen[2].z),
                 farthest = vmax(vmax(screen[0].z, screen[1].z), screen[2].z);
    const vfloat range = view->orthographic
                             ? farthest - nearest
                             : 1.0f / vmax(nearest, splat(view->near_depth)) - 1.0f / farthest;
    return vmin(range, positive_part(slope * (0.5f * SUBPIXELS * width)));
}

/* Half of `width`, times the length. Without multisampling a line is a little thinner on a slant,
 * so that a width of 1 gives one pixel in each column or row, as on graphics hardware. */
INLINE vfloat line_reach(const View *view, const Stroke *s, float width) {
    const float stepped = view->samples == 1 ? MIN(width, 1) : 0;
    return vfma(vsqrt(s->length_squared), splat(0.5f * (width - stepped)),
                vmax(vabs(s->run_x), vabs(s->run_y)) * (0.5f * stepped));
}

/* Returns the lanes that have something left. */
INLINE vmask clip_lines(const View *view, const vfloat3 screen[2], uint32_t lanes,
                        ScreenPoints ends[2]) {
    uint32_t kept = 0;
    for (; lanes; lanes &= lanes - 1) {
        const int lane = first_lane(lanes);
        Segment segment;
        UNROLLED for (int k = 0; k < 2; k++) {
            segment.end[k][0] = LANE(screen[k].x, lane);
            segment.end[k][1] = LANE(screen[k].y, lane);
            segment.end[k][2] = LANE(screen[k].z, lane);
        }
        const Polygon part = clip_segment(view, segment);
        UNROLLED for (int k = 0; k < 2; k++) {
            LANE(ends[k].x, lane) = part.x[k];
            LANE(ends[k].y, lane) = part.y[k];
            LANE(ends[k].inverse_depth, lane) = part.inverse_depth[k];
        }
        kept |= (uint32_t)(part.count == 2) << lane;
    }
    return mask_from_bits(kept);
}

INLINE void set_up_lines(const View *view, const ScreenPoints ends[2], float width, Stroke *s) {
    const vint run_x = wrapping_subtract(ends[1].x, ends[0].x),
               run_y = wrapping_subtract(ends[1].y, ends[0].y);
    /* A line that is seen end-on is a dot, at the depth of its nearer end. */
    const vmask is_dot = int_equal(run_x | run_y, splat_int(0));
    const vfloat from = ends[0].inverse_depth, to = ends[1].inverse_depth;
    place_start(&ends[0], s);
    s->run_x = choose(is_dot, splat(1), to_float(run_x)) * (1.0f / SUBPIXELS);
    s->run_y = to_float(run_y) * (1.0f / SUBPIXELS);
    s->length_squared = vfma(s->run_x, s->run_x, s->run_y * s->run_y);
    s->reach = line_reach(view, s, width);
    s->inverse_depth = choose(is_dot, vmax(from, to), from);
    s->slope = choose(is_dot, splat(0), (to - from) / s->length_squared);
}

INLINE Strokes project_lines(const View *view, const Draw *draw, const vint corners[3],
                             vmask active) {
    const float width = draw->mesh->stroke_width;
    vfloat3 screen[3];
    ScreenPoints ends[2];
    vuint overflow = {0};
    UNROLLED for (int k = 0; k < 2; k++) {
        screen[k] = corners_on_screen(draw, &corners[k]);
        ends[k] = snap_points(view, screen[k], &overflow);
    }
    vmask valid = active & between_planes(view, screen[0].z) & between_planes(view, screen[1].z) &
                  within_guard_band(overflow);
    const vmask crossing = active & mask_not(valid) &
                           less_equal(splat(view->near_depth), vmax(screen[0].z, screen[1].z)) &
                           less_equal(vmin(screen[0].z, screen[1].z), splat(view->far_depth));
    if (UNLIKELY(any(crossing)))
        valid |= clip_lines(view, screen, mask_bits(crossing), ends);

    const vmask is_on_surface = mask_not(int_equal(corners[1], corners[2]));
    vfloat lift = splat(0);
    if (any(is_on_surface)) {
        screen[2] = corners_on_screen(draw, &corners[2]);
        lift = choose(is_on_surface, surface_lift(view, screen, width), lift);
    }
    UNROLLED for (int k = 0; k < 2; k++) {
        const vfloat own = ends[k].inverse_depth;
        const vfloat over_surface = own + (view->orthographic ? lift : vmin(lift, own));
        ends[k].inverse_depth =
            vmax(lifted(view, over_surface, 1), lifted(view, own, width + LINE_LIFT));
    }
    Strokes out;
    set_up_lines(view, ends, width, &out.stroke);
    bound_strokes(view, draw->mesh, &ends[0], &ends[1], valid, &out);
    return out;
}

INLINE void gather_stroke_corners(const Draw *draw, const vint *faces, vint corners[3]) {
    if (draw->shape == SHAPE_POINT)
        corners[0] = corners[1] = corners[2] = *faces;
    else
        gather_corners(draw->mesh, faces, corners);
}

INLINE Strokes project_corners(const View *view, const Draw *draw, const vint corners[3],
                               vmask active) {
    return draw->shape == SHAPE_POINT ? project_points(view, draw, corners, active)
                                      : project_lines(view, draw, corners, active);
}

INLINE Strokes project_strokes(const View *view, const Draw *draw, vint faces, vmask active) {
    vint corners[3];
    gather_stroke_corners(draw, &faces, corners);
    return project_corners(view, draw, corners, active);
}

/* A place's distance from the line, times the length. It is Kahan's determinant, as a triangle's
 * area is, so that rounding leaves no holes in a long line. */
INLINE vfloat across_line(const Stroke *s, vfloat right, vfloat down) {
    const vfloat product = down * s->run_x;
    return vfma(right, s->run_y, -product) + vfma(-down, s->run_x, product);
}

/* Whether a line may cover anything in the square that reaches `half` around a place. */
INLINE vmask line_may_touch(const Stroke *s, vfloat x, vfloat y, float half) {
    return less_equal(vabs(across_line(s, x - s->x, y - s->y)),
                      vfma(vabs(s->run_x) + vabs(s->run_y), splat(half), s->reach));
}

typedef struct {
    vmask is_covered;
    vfloat inverse_depth;
} StrokeSample;

/* `x` and `y` are a sample's place, exactly. */
INLINE StrokeSample sample_stroke(const Stroke *s, Shape shape, vfloat x, vfloat y) {
    const vfloat right = x - s->x, down = y - s->y;
    if (shape == SHAPE_POINT)
        return (StrokeSample){less(vmax(vabs(right), vabs(down)), s->reach), s->inverse_depth};
    const vfloat along = vfma(right, s->run_x, down * s->run_y),
                 within = vmin(positive_part(along), s->length_squared),
                 across = across_line(s, right, down), beyond = along - within;
    const vmask is_covered =
        shape == SHAPE_ROUND_LINE
            ? less_equal(vfma(across, across, beyond * beyond), s->reach * s->reach)
            : less_equal(vabs(across), s->reach) & less_equal(splat(0), along) &
                  less(along, s->length_squared);
    return (StrokeSample){is_covered, vfma(within, s->slope, s->inverse_depth)};
}
