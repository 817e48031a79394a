/* The point of a simplex that is nearest to a given one. */
#pragma once

typedef struct {
    double weights[4]; /* barycentric; none is negative */
    double squared_distance;
} Nearest;

/* Corners may coincide or lie in line, so segments and points are covered too. */
Nearest nearest_on_triangle(const double *const corners[3], const double point[3]);
Nearest nearest_in_tetrahedron(const double *const corners[4], const double point[3]);
