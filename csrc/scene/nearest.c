#include "scene/nearest.h"

#include <math.h>

#include "platform/compiler.h"
#include "scene/geometry.h"

static void difference(const double a[3], const double b[3], double out[3]) {
    for (int k = 0; k < 3; k++)
        out[k] = a[k] - b[k];
}

static double triple_product(const double a[3], const double b[3], const double c[3]) {
    double across[3];
    cross_product(b, c, across);
    return dot_product(a, across);
}

static Nearest nearest_on_edge(const double *const corners[3], int from, int to,
                               const double point[3]) {
    double edge[3], offset[3];
    difference(corners[to], corners[from], edge);
    difference(point, corners[from], offset);
    double along = dot_product(offset, edge), span = dot_product(edge, edge);
    double t = along <= 0 ? 0 : MIN(along / span, 1);
    for (int k = 0; k < 3; k++)
        offset[k] -= t * edge[k];
    Nearest nearest = {.squared_distance = dot_product(offset, offset)};
    nearest.weights[from] = 1 - t;
    nearest.weights[to] = t;
    return nearest;
}

Nearest nearest_on_triangle(const double *const corners[3], const double point[3]) {
    double a[3], b[3], offset[3], normal[3];
    difference(corners[1], corners[0], a);
    difference(corners[2], corners[0], b);
    difference(point, corners[0], offset);
    cross_product(a, b, normal);
    double span = dot_product(normal, normal);
    if (span > 0) {
        double u = triple_product(normal, offset, b) / span;
        double v = triple_product(normal, a, offset) / span;
        double height = dot_product(normal, offset);
        if (u >= 0 && v >= 0 && u + v <= 1)
            return (Nearest){{1 - (u + v), u, v}, height * height / span};
    }
    Nearest best = nearest_on_edge(corners, 2, 0, point);
    for (int from = 0; from < 2; from++) {
        Nearest nearest = nearest_on_edge(corners, from, from + 1, point);
        if (nearest.squared_distance < best.squared_distance)
            best = nearest;
    }
    return best;
}

Nearest nearest_in_tetrahedron(const double *const corners[4], const double point[3]) {
    double a[3], b[3], c[3], offset[3];
    difference(corners[1], corners[0], a);
    difference(corners[2], corners[0], b);
    difference(corners[3], corners[0], c);
    difference(point, corners[0], offset);
    double volume = triple_product(a, b, c);
    if (volume != 0) {
        double u = triple_product(offset, b, c) / volume, v = triple_product(a, offset, c) / volume;
        double w = triple_product(a, b, offset) / volume;
        if (u >= 0 && v >= 0 && w >= 0 && u + v + w <= 1)
            return (Nearest){{1 - (u + v + w), u, v, w}, 0};
    }
    Nearest best = {{1}, INFINITY};
    for (int first = 0; first < 4; first++) {
        const double *face[3] = {corners[first], corners[(first + 1) % 4],
                                 corners[(first + 2) % 4]};
        Nearest nearest = nearest_on_triangle(face, point);
        if (nearest.squared_distance < best.squared_distance) {
            best.squared_distance = nearest.squared_distance;
            for (int k = 0; k < 4; k++)
                best.weights[(first + k) % 4] = nearest.weights[k];
        }
    }
    return best;
}
