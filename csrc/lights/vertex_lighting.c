/* Lights vertices by the vertex and SH tiers, and interpolates the result. */
#include "lights/demoted.h"

#include "lights/falloff.h"
#include "scene/mesh_lanes.h"
#include "shade/interpolate.h"

INLINE vfloat3 where_positive(vfloat3 whole, vfloat3 part) {
    const vfloat zero = splat(0);
    return (vfloat3){choose(less(zero, whole.x), part.x, zero),
                     choose(less(zero, whole.y), part.y, zero),
                     choose(less(zero, whole.z), part.z, zero)};
}

/* The Standard shader leaves the constant and linear parts of SH to each pixel. */
INLINE bool splits_sh(const Object *object) { return object->material->model == MODEL_STANDARD; }

static OUT_OF_LINE vfloat3 light_vertices(const DemotedLights *all, const DemotedLights *part,
                                          bool split_sh, vfloat3 position, vfloat3 normal) {
    vfloat3 sum = same3(splat(0));
    if (part->has_sh && split_sh) {
        sum = sh_quadratic(part->sh, normal);
    } else if (part->has_sh) {
        sum = sh_evaluate(part->sh, normal);
        sum = where_positive(part == all ? sum : sh_evaluate(all->sh, normal), sum);
    }
    for (int k = 0; k < part->vertex_count; k++) {
        const VertexLight *light = &part->vertex[k];
        vfloat3 offset = sub3(splat3(light->position), position);
        Distance d = distance_along(offset);
        vfloat strength = demoted_falloff(light->falloff, d, splat(light->inverse_range));
        sum = mad3(splat3(light->color), positive_part(dot(normal, offset) * d.inverse) * strength,
                   sum);
    }
    return sum;
}

typedef struct {
    vfloat3 position, normal;
} Vertices;

INLINE Vertices load_vertices(const Viewpoint *viewpoint, const Object *object, const Mesh *mesh,
                              const float eye_from_object[3][4], vint indices) {
    const vfloat3 position =
        transform_point(eye_from_object, gather3(mesh->attributes[ATTRIBUTE_POSITION], &indices));
    if (USES(FEATURE_STROKES) && mesh->lacks_normals)
        return (Vertices){position, toward_eye(viewpoint, position)};
    return (Vertices){position,
                      world_normal(object, gather3(mesh->attributes[ATTRIBUTE_NORMAL], &indices))};
}

void demoted_light_vertices(const Demoted *demoted, const Viewpoint *viewpoint,
                            const Object *object, const Mesh *mesh, uint32_t begin, uint32_t end) {
    float eye_from_object[3][4];
    map_to_eye(viewpoint, &object->world_from_object, eye_from_object);
    for (uint32_t first = begin; first < end; first += LANES) {
        vint indices = run_of(first, end);
        Vertices at = load_vertices(viewpoint, object, mesh, eye_from_object, indices);
        vfloat3 color =
            light_vertices(&demoted->all, &demoted->all, splits_sh(object), at.position, at.normal);
        store_rows3(demoted->vertex_colors + (size_t)3 * first, color, end - first);
    }
}

/* Gives the same bits as interpolating `vertex_colors` would. */
static void interpolate_from_corners(const Demoted *demoted, const DemotedLights *part,
                                     const Fragments *f, vfloat4 *out) {
    assert(fragments_have(f, NEED_SIDE));
    Gradients g;
    EACH_FACET_VECTOR (k, f) {
        vfloat3 colors[3];
        UNROLLED for (int corner = 0; corner < 3; corner++) {
            Vertices at = load_vertices(f->viewpoint, f->object, f->mesh, f->eye_from_object,
                                        f->facets.corners[k][corner]);
            colors[corner] = light_vertices(&demoted->all, part, splits_sh(f->object), at.position,
                                            scale3(at.normal, f->facets.shapes.side[k]));
        }
        put_gradients3(&g, k, colors);
    }
    interpolate_gradients(f, &g, 3, &out->x, 4);
}

static void interpolate_demoted(const Demoted *demoted, const DemotedLights *part,
                                const Fragments *f, vfloat4 *out) {
    if (demoted->vertex_colors && part == &demoted->all)
        interpolate_rows(f, demoted->vertex_colors, out);
    else
        interpolate_from_corners(demoted, part, f, out);
    if (!part->has_sh || !splits_sh(f->object))
        return;
    EACH_VECTOR (v, f) {
        vfloat3 sum = add3(xyz(out[v]), sh_linear(part->sh, f->normal[v]));
        out[v] = (vfloat4){sum.x, sum.y, sum.z, splat(0)};
    }
}

void demoted_add(const Demoted *demoted, const Fragments *f, vfloat3 *diffuse) {
    const bool clamps = splits_sh(f->object);
    vfloat4 part[BATCH_VECTORS], whole[BATCH_VECTORS];
    interpolate_demoted(demoted, demoted->part ? demoted->part : &demoted->all, f, part);
    if (clamps && demoted->part)
        interpolate_demoted(demoted, &demoted->all, f, whole);
    EACH_VECTOR (v, f) {
        vfloat3 light = xyz(part[v]);
        if (clamps)
            light = where_positive(demoted->part ? xyz(whole[v]) : light, light);
        diffuse[v] = add3(diffuse[v], light);
    }
}
