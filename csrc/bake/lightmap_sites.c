#include <math.h>

#include "bake/lightmap.h"
#include "platform/compiler.h"
#include "scene/nearest.h"

/* In sixteenths of a texel: the standard 8x multisample pattern. */
static const int PATTERN[SITES_PER_TEXEL][2] = {{9, 5},  {7, 11}, {13, 9},  {5, 3},
                                                {3, 13}, {1, 7},  {11, 15}, {15, 1}};

/* In texels. No point is as far as REACH from every site. A site stays INSET inside its face,
 * or else one in the corner of a room would lie in the next wall and see past it. */
static const double REACH = 0.5, INSET = 0.05;

typedef struct {
    const Mesh *mesh;
    TexelSite *sites;
    int size[2];
    size_t covered, overlapped;
} Placing;

typedef struct {
    uint32_t index;
    double corners[3][3];   /* in texels, with z = 0 */
    double least_weight[3]; /* keeps the inset from the edge opposite each corner */
} FlatFace;

static bool flatten(const Mesh *mesh, const int size[2], FlatFace *face) {
    for (int corner = 0; corner < 3; corner++) {
        size_t vertex = mesh->faces[3 * (size_t)face->index + corner];
        for (int k = 0; k < 2; k++)
            face->corners[corner][k] =
                (double)mesh->attributes[ATTRIBUTE_UV2][2 * vertex + k] * size[k];
    }
    double edges[3][3] = {0}, across[3];
    for (int corner = 0; corner < 3; corner++)
        for (int k = 0; k < 2; k++)
            edges[corner][k] =
                face->corners[(corner + 2) % 3][k] - face->corners[(corner + 1) % 3][k];
    cross_product(edges[0], edges[1], across);
    if (across[2] == 0)
        return false;
    for (int corner = 0; corner < 3; corner++) {
        double height = fabs(across[2]) / sqrt(dot_product(edges[corner], edges[corner]));
        face->least_weight[corner] = MIN(INSET / height, 0.25);
    }
    return true;
}

/* Scanned and exported models often hold a face twice. Both copies may share their texels. */
static bool are_twins(const Mesh *mesh, uint32_t a, uint32_t b) {
    const float *positions = mesh->attributes[ATTRIBUTE_POSITION];
    int matches = 0;
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 3; j++) {
            const float *p = positions + 3 * (size_t)mesh->faces[3 * (size_t)a + i];
            const float *q = positions + 3 * (size_t)mesh->faces[3 * (size_t)b + j];
            matches += p[0] == q[0] && p[1] == q[1] && p[2] == q[2];
        }
    return matches >= 3;
}

static void claim(Placing *placing, const FlatFace *face, const double point[3], TexelSite *site) {
    const double *corners[3] = {face->corners[0], face->corners[1], face->corners[2]};
    Nearest nearest = nearest_on_triangle(corners, point);
    double *weights = nearest.weights;
    if (nearest.squared_distance == 0 && site->gap > 0)
        placing->covered++;
    else if (MIN(weights[0], MIN(weights[1], weights[2])) > 1e-6 && site->gap == 0 &&
             !are_twins(placing->mesh, face->index, site->face))
        placing->overlapped++;
    if ((float)nearest.squared_distance >= site->gap)
        return;
    for (int k = 0; k < 3; k++)
        weights[k] = MAX(weights[k], face->least_weight[k]);
    double total = weights[0] + weights[1] + weights[2];
    *site = (TexelSite){face->index, (float)(weights[1] / total), (float)(weights[2] / total),
                        (float)nearest.squared_distance};
}

/* Widens `span` to the x range of the face between two heights. */
static void span_between(const FlatFace *face, double top, double bottom, double span[2]) {
    for (int corner = 0; corner < 3; corner++) {
        const double *a = face->corners[corner], *b = face->corners[(corner + 1) % 3];
        if (MAX(a[1], b[1]) < top || MIN(a[1], b[1]) > bottom || a[1] == b[1])
            continue;
        for (int end = 0; end < 2; end++) {
            double y = MIN(MAX((end ? b : a)[1], top), bottom);
            double x = a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1]);
            span[0] = MIN(span[0], x);
            span[1] = MAX(span[1], x);
        }
    }
}

static int texel_within(double coordinate, int size) {
    return (int)MIN(MAX(coordinate, 0), size - 1);
}

static void place_face(Task *task, Placing *placing, const FlatFace *face) {
    const double (*corners)[3] = face->corners;
    const int width = placing->size[0], height = placing->size[1];
    int top = texel_within(MIN(corners[0][1], MIN(corners[1][1], corners[2][1])) - REACH, height);
    int bottom =
        texel_within(MAX(corners[0][1], MAX(corners[1][1], corners[2][1])) + REACH, height);
    for (int y = top; y <= bottom && !task_stopped(task); y++) {
        double span[2] = {INFINITY, -INFINITY};
        span_between(face, y - REACH, y + 1 + REACH, span);
        for (int x = texel_within(span[0] - REACH, width);
             x <= texel_within(span[1] + REACH, width); x++)
            for (int k = 0; k < SITES_PER_TEXEL; k++)
                claim(placing, face,
                      (double[]){x + PATTERN[k][0] / 16.0, y + PATTERN[k][1] / 16.0, 0},
                      &placing->sites[((size_t)y * width + x) * SITES_PER_TEXEL + k]);
    }
}

double lightmap_place_sites(Task *task, const Mesh *mesh, int width, int height, TexelSite *sites) {
    const size_t row_sites = (size_t)width * SITES_PER_TEXEL;
    for (int y = 0; y < height && !task_stopped(task); y++)
        for (size_t k = 0; k < row_sites; k++)
            sites[y * row_sites + k] = (TexelSite){.face = NO_FACE, .gap = (float)(REACH * REACH)};
    Placing placing = {.mesh = mesh, .sites = sites, .size = {width, height}};
    for (uint32_t index = 0; index < mesh->face_count; index++) {
        FlatFace face = {.index = index};
        if (flatten(mesh, placing.size, &face))
            place_face(task, &placing, &face);
    }
    return (double)placing.overlapped / (double)MAX(placing.covered, 1);
}
