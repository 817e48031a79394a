#include "bake/surface.h"

/* Vertex normals that stray from the facet's by less than this cosine describe a curved surface. */
static const float CURVED_COSINE = 0.9f;

Facet facet_of(const World *world, int32_t triangle) {
    const Objects *objects = world->scene->objects;
    const TriangleFacts *facts = &world->facts[triangle];
    const Object *object = &objects->items[facts->owner];
    const size_t face = (size_t)(triangle - objects->first_triangle[facts->owner]);
    const int32_t *vertices = world->triangles[triangle];
    return (Facet){.object = object,
                   .indices = object->mesh->faces + 3 * face,
                   .vertices = vertices,
                   .corners = {float3_load(world->vertices[vertices[0]]),
                               float3_load(world->vertices[vertices[1]]),
                               float3_load(world->vertices[vertices[2]])},
                   .normal = float3_load(facts->normal),
                   .area = facts->area,
                   .clearance = facts->clearance};
}

float3 facet_point(const Facet *facet, float3 weights) {
    const float3 *corners = facet->corners;
    return corners[0] + (corners[1] - corners[0]) * weights[1] +
           (corners[2] - corners[0]) * weights[2];
}

/* Moller and Trumbore 1997. The ray library's own figures differ between instruction sets. */
float facet_intersect(const Facet *facet, float3 origin, float3 direction, float3 *weights) {
    float3 a = facet->corners[1] - facet->corners[0], b = facet->corners[2] - facet->corners[0];
    float3 offset = origin - facet->corners[0];
    float3 p = float3_cross(direction, b), q = float3_cross(offset, a);
    float scale = 1 / float3_dot(a, p);
    float u = float3_dot(offset, p) * scale, v = float3_dot(direction, q) * scale;
    u = MIN(MAX(u, 0), 1); /* which also removes the NaN of a ray in the plane */
    v = MIN(MAX(v, 0), 1 - u);
    *weights = (float3){1 - u - v, u, v};
    return float3_length(facet_point(facet, *weights) - origin);
}

/* Vertex colours and texels use the fourth element for alpha. */
static float3 interpolate(const Facet *facet, Attribute attribute, float3 weights) {
    const int width = ATTRIBUTE_WIDTH[attribute];
    const float *values = facet->object->mesh->attributes[attribute];
    float3 sum = {0};
    for (int corner = 0; values && corner < 3; corner++)
        for (int k = 0; k < width; k++)
            sum[k] += weights[corner] * values[(size_t)facet->indices[corner] * width + k];
    return sum;
}

static size_t wrapped_texel(const Texture *texture, int axis, float t) {
    if (texture->wrap[axis] == WRAP_REPEAT)
        t -= floorf(t);
    else if (texture->wrap[axis] == WRAP_MIRROR)
        t = fabsf(t - 2 * floorf(t / 2 + 0.5f));
    const float size = texture->level_size[axis][0];
    return (size_t)MIN(MAX(t * size, 0), size - 1) + 1;
}

/* The nearest texel: many rays do the filtering. */
static float3 map_value(const Facet *facet, MapSlot slot, float3 weights) {
    const Sampler *sampler = &facet->object->material->maps[slot];
    const Texture *texture = sampler->texture;
    if (!texture)
        return (float3){1, 1, 1, 1};
    float3 uv = interpolate(facet, sampler->uv_set ? ATTRIBUTE_UV2 : ATTRIBUTE_UV, weights);
    uv[2] = 1;
    size_t x = wrapped_texel(texture, 0, float3_dot(float3_load(sampler->transform[0]), uv));
    size_t y = wrapped_texel(texture, 1, float3_dot(float3_load(sampler->transform[1]), uv));
    size_t first = 4 * (y * ((size_t)texture->level_size[0][0] + 2) + x);
    if (texture->is_float)
        return *(const float3 *)(texture->texels + first);
    const uint16_t *packed = (const uint16_t *)texture->texels + first;
    return (float3){packed[0], packed[1], packed[2], packed[3]} / 65535;
}

Paint facet_paint(const Facet *facet, float3 weights) {
    const Material *material = facet->object->material;
    float3 color = float3_load(material->color);
    color[3] = material->alpha;
    color *= map_value(facet, MAP_COLOR, weights);
    if (facet->object->mesh->attributes[ATTRIBUTE_COLOR])
        color *= interpolate(facet, ATTRIBUTE_COLOR, weights);
    const BlendMode mode = facet->object->blend_mode;
    const float cutoff = mode == BLEND_CUTOUT ? material->alpha_cutoff : SOLID_OPACITY;
    Paint paint = {.is_cut_out = mode != BLEND_OPAQUE && color[3] < cutoff};
    if (material->model == MODEL_UNLIT) {
        paint.emission = color;
        return paint;
    }
    paint.emission = emitted_color(material) * map_value(facet, MAP_EMISSION, weights);
    for (int k = 0; k < 3; k++) /* light must not grow as it bounces */
        paint.albedo[k] = MIN(MAX(color[k], 0), 1);
    return paint;
}

/* On a convex curve the origin is lifted toward the smooth surface, so that facets do not shadow
 * one another. Hanika 2021, "Hacking the Shadow Terminator". */
Departure facet_departure(const World *world, const Facet *facet, float3 weights, float side) {
    const float3 point = facet_point(facet, weights), flat = facet->normal * side;
    float3 smooth = {0};
    float lift = 0;
    for (int k = 0; k < 3; k++) {
        float3 normal = float3_load(world->normals[facet->vertices[k]]) * side;
        smooth += normal * weights[k];
        if (float3_dot(normal, flat) > CURVED_COSINE)
            lift += weights[k] * MAX(float3_dot(facet->corners[k] - point, normal), 0);
    }
    return (Departure){.origin = point + flat * (lift + facet->clearance),
                       .normal = float3_dot(smooth, flat) > 1e-3f ? float3_unit(smooth) : flat,
                       .flat_normal = flat};
}
