#include "shade/strokes.h"

#include "shade/interpolate.h"

/* From the eye. */
typedef struct {
    vfloat3 start, run;
} Line;

typedef struct {
    FacetColumn start[3], run[3];
} LineColumns;

INLINE bool has_lines(const Fragments *f) { return f->mesh->topology == TOPOLOGY_LINES; }

INLINE void place_lines(const Fragments *f, LineColumns *columns) {
    const float *positions = f->mesh->attributes[ATTRIBUTE_POSITION];
    EACH_FACET_VECTOR (k, f) {
        const vfloat3 start = gather3(positions, &f->facets.corners[k][0]);
        const vfloat3 end = has_lines(f) ? gather3(positions, &f->facets.corners[k][1]) : start;
        put3(columns->start, k, transform_point(f->eye_from_object, start));
        put3(columns->run, k, transform_direction(f->eye_from_object, sub3(end, start)));
    }
}

INLINE Line pick_line(const Fragments *f, LineColumns *columns, int v) {
    return (Line){pick3(f, columns->start, v), pick3(f, columns->run, v)};
}

INLINE vfloat largest_part(vfloat3 v) { return vmax(vmax(vabs(v.x), vabs(v.y)), vabs(v.z)); }

/* How far along a line, from 0 to 1, is the place that is seen nearest to a pixel. `ray` is as
 * pixel_rays gives it. Either end may be behind the eye. */
INLINE vfloat fraction_along(const Viewpoint *viewpoint, Line line, vfloat3 ray) {
    const bool orthographic = is_orthographic(viewpoint);
    const vfloat3 row = splat3(viewpoint->depth_row),
                  way = orthographic ? splat3(viewpoint->forward) : ray;
    /* Scaled first, since a cube of lengths soon leaves a float's range. */
    const vfloat scale = 1.0f / vmax(largest_part(line.run), splat(0x1p-100f));
    const vfloat3 start = scale3(orthographic ? sub3(line.start, ray) : line.start, scale),
                  run = scale3(line.run, scale);
    const vfloat depth = dot(row, start), recession = dot(row, run);
    /* These lie in the image plane: offsets from the pixel's ray, and the line's heading. */
    const vfloat3 offset = mad3(way, -depth, start), change = mad3(way, -recession, run),
                  heading = orthographic ? change : mad3(offset, -recession, scale3(change, depth));
    const vfloat at_start = dot(offset, heading), rate = dot(change, heading);
    const vmask shows_start = orthographic ? first_lanes(LANES) : less(splat(0), depth),
                shows_end = orthographic ? first_lanes(LANES) : less(splat(0), depth + recession),
                is_before = shows_start & less_equal(splat(0), at_start),
                is_past = shows_end & less_equal(at_start + rate, splat(0));
    /* Seen end-on, a pixel is beyond both ends, and shows the nearer. */
    return choose(is_past & (mask_not(is_before) | less(recession, splat(0))), splat(1),
                  choose(is_before, splat(0), saturate(-at_start / rate)));
}

/* Strokes have no back to cull. A double-sided material turns their normals toward the eye. */
INLINE void set_up_facing(Fragments *f, LineColumns *columns, Gradients *normals) {
    const float *rows = f->mesh->attributes[ATTRIBUTE_NORMAL];
    const vfloat3 zero = same3(splat(0));
    EACH_FACET_VECTOR (k, f) {
        vfloat3 n[3] = {zero, zero, zero};
        if (!f->mesh->lacks_normals) {
            n[0] = world_normal(f->object, gather3(rows, &f->facets.corners[k][0]));
            n[1] = has_lines(f) ? world_normal(f->object, gather3(rows, &f->facets.corners[k][1]))
                                : n[0];
        }
        put_gradients3(normals, k, n);
        const vfloat3 start = {columns->start[0][k], columns->start[1][k], columns->start[2][k]};
        const vmask faces_away = less(dot(n[0], toward_eye(f->viewpoint, start)), splat(0));
        f->facets.shapes.side[k] =
            choose(faces_away, splat(f->object->material->double_sided ? -1 : 1), splat(1));
    }
}

/* Where there is no normal, a stroke faces the eye. */
INLINE void find_facing(Fragments *f, LineColumns *columns) {
    Gradients normals;
    set_up_facing(f, columns, &normals);
    interpolate_gradients(f, &normals, 3, &f->normal->x, 3);
    vfloat side = splat(1);
    EACH_VECTOR (v, f) {
        if (has_new_faces(f, v))
            side = pick(f, f->facets.shapes.side, v);
        const vfloat square = dot(f->normal[v], f->normal[v]);
        f->side[v] = side;
        f->face_normal[v] = f->normal[v] = choose3(
            less(splat(0x1p-40f), square), scale3(f->normal[v], inverse_sqrt(square) * side),
            toward_eye(f->viewpoint, f->position[v]));
    }
}

void locate_on_strokes(Fragments *f, uint32_t needs) {
    const Viewpoint *viewpoint = f->viewpoint;
    LineColumns columns;
    Line line = {0};
    find_facets(f);
    place_lines(f, &columns);
    EACH_FACET_VECTOR (k, f) { /* a shader's depth offset finds no slope */
        put3(f->facets.shapes.inward, k, same3(splat(0)));
        f->facets.shapes.height[k] = splat(1);
    }
    EACH_VECTOR (v, f) {
        if (has_new_faces(f, v))
            line = pick_line(f, &columns, v);
        const vfloat along =
            has_lines(f)
                ? fraction_along(viewpoint, line, pixel_rays(viewpoint, fragment_pixels(f, v)))
                : splat(0);
        f->barycentrics[v] = (vfloat2){along, splat(0)};
        f->position[v] = mad3(line.run, along, line.start);
        if (needs & NEED_DEPTH)
            f->depth[v] = dot(splat3(viewpoint->depth_row), f->position[v]);
        if (USES(FEATURE_MULTISAMPLING) && f->has_anchors)
            f->anchor_position[v] = f->position[v], f->anchor_barycentrics[v] = f->barycentrics[v];
    }
    if (needs & (NEED_NORMAL | NEED_SIDE | NEED_FACE_NORMAL)) {
        find_facing(f, &columns);
        needs |= NEED_SIDE;
    }
    f->facets.set_up_needs = needs;
}

void locate_beside_strokes(Fragments *f, const vfloat2 *steps, vfloat2 *out) {
    const Viewpoint *viewpoint = f->viewpoint;
    LineColumns columns;
    Line line = {0};
    place_lines(f, &columns);
    EACH_VECTOR (v, f) {
        if (has_new_faces(f, v))
            line = pick_line(f, &columns, v);
        const vfloat3 ray = mad3(splat3(viewpoint->ray_per_y), steps[v].v,
                                 pixel_rays(viewpoint, fragment_pixels(f, v)));
        out[v] = (vfloat2){
            fraction_along(viewpoint, line, mad3(splat3(viewpoint->ray_per_x), steps[v].u, ray)),
            splat(0)};
    }
}
