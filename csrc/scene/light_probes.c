#include "scene/light_probes.h"

#include <math.h>

#include "platform/memory.h"
#include "scene/nearest.h"

/* A run of cells, and the index of the box around them. */
typedef struct {
    size_t box, first, count;
} Node;

static Node half_of(Node node, int which) {
    size_t lower = node.count / 2;
    return which ? (Node){node.box + 2 * lower, node.first + lower, node.count - lower}
                 : (Node){node.box + 1, node.first, lower};
}

LightProbes *light_probes_create(uint32_t probe_count, uint32_t cell_count) {
    LightProbes *probes = memory_allocate(
        sizeof *probes + (2 * sizeof *probes->boxes + sizeof *probes->cells) * cell_count +
        (sizeof *probes->positions + sizeof *probes->sh) * probe_count);
    if (!probes)
        return NULL;
    probes->cell_count = cell_count;
    probes->boxes = (Box *)(probes + 1);
    probes->positions = (double (*)[3])(probes->boxes + 2 * (size_t)cell_count);
    probes->sh = (float (*)[9][3])(probes->positions + probe_count);
    probes->cells = (int32_t (*)[4])(probes->sh + probe_count);
    return probes;
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the cells */
static const Box *enclose(LightProbes *probes, Node node) {
    Box *box = &probes->boxes[node.box];
    *box = EMPTY_BOX;
    if (node.count == 1) {
        for (int k = 0; k < 4; k++)
            box_add_point(box, probes->positions[probes->cells[node.first][k]]);
    } else {
        box_add_box(box, enclose(probes, half_of(node, 0)));
        box_add_box(box, enclose(probes, half_of(node, 1)));
    }
    return box;
}

void light_probes_finish(LightProbes *probes) { enclose(probes, (Node){0, 0, probes->cell_count}); }

typedef struct {
    const LightProbes *probes;
    const double *point;
    const int32_t *cell;
    Nearest nearest;
} Search;

static double squared_distance_to(const Search *search, Node node) {
    return box_squared_distance(&search->probes->boxes[node.box], search->point);
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the cells */
static void search_node(Search *search, Node node) {
    if (node.count == 1) {
        const int32_t *cell = search->probes->cells[node.first];
        const double *corners[4];
        for (int k = 0; k < 4; k++)
            corners[k] = search->probes->positions[cell[k]];
        Nearest nearest = nearest_in_tetrahedron(corners, search->point);
        if (nearest.squared_distance < search->nearest.squared_distance) {
            search->nearest = nearest;
            search->cell = cell;
        }
        return;
    }
    const double distances[2] = {squared_distance_to(search, half_of(node, 0)),
                                 squared_distance_to(search, half_of(node, 1))};
    const int nearer = distances[1] < distances[0];
    for (int turn = 0; turn < 2; turn++)
        if (distances[nearer ^ turn] < search->nearest.squared_distance)
            search_node(search, half_of(node, nearer ^ turn));
}

void light_probes_interpolate(const LightProbes *probes, const double point[3], float sh[9][3]) {
    Search search = {probes, point, probes->cells[0], {{1}, INFINITY}};
    search_node(&search, (Node){0, 0, probes->cell_count});
    for (int k = 0; k < 9; k++)
        for (int c = 0; c < 3; c++) {
            double sum = 0;
            for (int corner = 0; corner < 4; corner++)
                sum += search.nearest.weights[corner] * probes->sh[search.cell[corner]][k][c];
            sh[k][c] = (float)sum;
        }
}
