/* What a ray finds on a triangle. Points on one are given by barycentric weights. */
#pragma once

#include "bake/world.h"

typedef struct {
    const Object *object;
    const int32_t *indices;  /* of its vertices in the object's mesh */
    const int32_t *vertices; /* and in the world */
    float3 corners[3];
    float3 normal; /* as in TriangleFacts */
    float area, clearance;
} Facet;

/* Bakes treat every surface as diffuse. */
typedef struct {
    float3 albedo, emission;
    bool is_cut_out;
} Paint;

/* Where rays leave from. A light probe is a point whose normals are zero. */
typedef struct {
    float3 origin, normal, flat_normal;
} Departure;

Facet facet_of(const World *world, int32_t triangle);
float3 facet_point(const Facet *facet, float3 weights);
/* For a ray known to hit the facet: returns the distance, and sets the weights. */
float facet_intersect(const Facet *facet, float3 origin, float3 direction, float3 *weights);
Paint facet_paint(const Facet *facet, float3 weights);
/* `side` is 1 for the front and -1 for the back. */
Departure facet_departure(const World *world, const Facet *facet, float3 weights, float side);
