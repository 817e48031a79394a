#include "scene/geometry.h"

#include <math.h>

#include "platform/compiler.h"

const Box EMPTY_BOX = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

double dot_product(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

void cross_product(const double a[3], const double b[3], double out[3]) {
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[2] = a[0] * b[1] - a[1] * b[0];
}

void frame_around(const double forward[3], double right[3], double up[3]) {
    double level = sqrt(forward[0] * forward[0] + forward[2] * forward[2]);
    right[0] = level > 0 ? -forward[2] / level : 1;
    right[1] = 0;
    right[2] = level > 0 ? forward[0] / level : 0;
    cross_product(right, forward, up);
}

void affine_apply(const Affine *map, const double point[3], double out[3]) {
    for (int row = 0; row < 3; row++)
        out[row] = dot_product(map->m[row], point) + map->m[row][3];
}

Affine affine_product(const Affine *second, const Affine *first) {
    Affine product;
    for (int row = 0; row < 3; row++) {
        const double *weights = second->m[row];
        for (int column = 0; column < 4; column++)
            product.m[row][column] = weights[0] * first->m[0][column] +
                                     weights[1] * first->m[1][column] +
                                     weights[2] * first->m[2][column];
        product.m[row][3] += weights[3];
    }
    return product;
}

Affine affine_adjugate(const Affine *map) {
    Affine adjugate = {0};
    for (int column = 0; column < 3; column++) {
        double cofactors[3];
        cross_product(map->m[(column + 1) % 3], map->m[(column + 2) % 3], cofactors);
        for (int row = 0; row < 3; row++) {
            adjugate.m[row][column] = cofactors[row];
            adjugate.m[row][3] -= cofactors[row] * map->m[column][3];
        }
    }
    return adjugate;
}

double affine_determinant(const Affine *map) {
    double cofactors[3];
    cross_product(map->m[1], map->m[2], cofactors);
    return dot_product(map->m[0], cofactors);
}

Affine affine_inverse(const Affine *map) {
    Affine inverse = affine_adjugate(map);
    double determinant = affine_determinant(map);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            inverse.m[row][column] /= determinant;
    return inverse;
}

void affine_thicken(Affine *map) {
    const Affine adjugate = affine_adjugate(map);
    double squares = 0;
    for (int row = 0; row < 3; row++)
        squares += dot_product(adjugate.m[row], adjugate.m[row]);
    const double area = sqrt(squares), thickness = 1e-6 * sqrt(area);
    const double determinant = affine_determinant(map);
    if (!(fabs(determinant) < thickness * area / 2)) /* so a second call changes nothing */
        return;
    /* The adjugate's transpose takes the flattened axis to the plane's normal. */
    const double scale = (determinant < 0 ? -thickness : thickness) / area;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            map->m[row][column] += scale * adjugate.m[column][row];
}

void affine_to_floats(const Affine *map, float out[3][4]) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            out[row][column] = (float)map->m[row][column];
}

bool box_is_empty(const Box *box) { return !(box->low[0] <= box->high[0]); }

Box box_intersection(const Box *a, const Box *b) {
    Box shared;
    for (int axis = 0; axis < 3; axis++) {
        shared.low[axis] = MAX(a->low[axis], b->low[axis]);
        shared.high[axis] = MIN(a->high[axis], b->high[axis]);
        if (!(shared.low[axis] <= shared.high[axis]))
            return EMPTY_BOX;
    }
    return shared;
}

double box_squared_distance(const Box *box, const double point[3]) {
    double gap[3];
    for (int axis = 0; axis < 3; axis++)
        gap[axis] = MAX(MAX(box->low[axis] - point[axis], point[axis] - box->high[axis]), 0);
    return dot_product(gap, gap);
}

double box_distance(const Box *box, const double point[3]) {
    return sqrt(box_squared_distance(box, point));
}

void box_add_box(Box *box, const Box *other) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = MIN(other->low[axis], box->low[axis]);
        box->high[axis] = MAX(other->high[axis], box->high[axis]);
    }
}

void box_add_point(Box *box, const double point[3]) {
    box_add_box(box, &(Box){{point[0], point[1], point[2]}, {point[0], point[1], point[2]}});
}

void box_corner(const Box *box, int corner, double out[3]) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] = (corner >> axis) & 1 ? box->high[axis] : box->low[axis];
}

/* Arvo, "Transforming axis-aligned bounding boxes", Graphics Gems, 1990. */
Box box_transformed(const Box *box, const Affine *map) {
    if (box_is_empty(box))
        return EMPTY_BOX;
    Box result;
    for (int row = 0; row < 3; row++) {
        result.low[row] = result.high[row] = map->m[row][3];
        for (int axis = 0; axis < 3; axis++) {
            double a = map->m[row][axis] * box->low[axis], b = map->m[row][axis] * box->high[axis];
            result.low[row] += MIN(a, b);
            result.high[row] += MAX(a, b);
        }
    }
    return result;
}
