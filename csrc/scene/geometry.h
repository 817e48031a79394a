/* Boxes and affine maps in double precision, for work done once per object or view. */
#pragma once

#include <stdbool.h>

typedef struct {
    float least, most;
} Range;

static inline void range_add(Range *range, float value) {
    range->least = value < range->least ? value : range->least;
    range->most = value > range->most ? value : range->most;
}

typedef struct {
    double m[3][4];
} Affine;

/* Empty when low exceeds high. */
typedef struct {
    double low[3], high[3];
} Box;

extern const Box EMPTY_BOX;

double dot_product(const double a[3], const double b[3]);
void cross_product(const double a[3], const double b[3], double out[3]);
/* Completes a unit direction to a frame whose `up` is as near to +y as it can be. */
void frame_around(const double forward[3], double right[3], double up[3]);

void affine_apply(const Affine *map, const double point[3], double out[3]);
/* `first`, then `second`. */
Affine affine_product(const Affine *second, const Affine *first);
/* The inverse times the determinant, which exists even for a singular map. */
Affine affine_adjugate(const Affine *map);
Affine affine_inverse(const Affine *map);
/* Gives a map that flattens space a millionth of its width as thickness, and so an inverse. */
void affine_thicken(Affine *map);
double affine_determinant(const Affine *map);
void affine_to_floats(const Affine *map, float out[3][4]);

bool box_is_empty(const Box *box);
Box box_intersection(const Box *a, const Box *b);
/* 0 for a point inside. */
double box_squared_distance(const Box *box, const double point[3]);
double box_distance(const Box *box, const double point[3]);
void box_add_point(Box *box, const double point[3]);
void box_add_box(Box *box, const Box *other);
/* Bit k of `corner` picks the high end of axis k. */
void box_corner(const Box *box, int corner, double out[3]);
Box box_transformed(const Box *box, const Affine *map);
