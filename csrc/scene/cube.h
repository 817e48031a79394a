/* Cube maps of radiance, prefiltered for each roughness.
 *
 * Faces run +x, -x, +y, -y, +z, -z. A direction's face coordinates are two of its components over
 * the size of the third: (z, y) on the x faces, (x, z) on the y faces and (x, y) on the z faces.
 * A level of `size` cells a side holds size + 1 texels a side, at the cells' corners. Faces thus
 * share the texels on their edges, and bilinear filtering has no seams and no special cases. */
#pragma once

#include <stdint.h>

#include "platform/pool.h"
#include "scene/texture.h"

enum { CUBE_FACES = 6, CUBE_LEVELS = 7, MAX_CUBE_SIZE = 2048, LEAST_CUBE_DETAIL = 16 };

/* Three floats cut short, so that one 16-byte load fetches two neighbours. Each word is the top
 * of a float, over half of the 20 bits that follow blue's sign. */
typedef struct {
    uint32_t red, green;
} CubeTexel;
enum { CUBE_BLUE_BITS = 10, CUBE_BLUE_MASK = (1 << CUBE_BLUE_BITS) - 1 };

/* Level 0 is the environment itself. The tables are at least as long as lookup8 needs. */
typedef struct {
    CubeTexel *texels;
    size_t size; /* in bytes */
    GpuCopies gpu_copies;
    float level_size[MAX_LEVELS];
    union {
        uint32_t level_start[MAX_LEVELS];
        float level_start_bits[MAX_LEVELS];
    };
} Cube;

enum { NEVER_BLURRED = 0 };

/* `detail` is twice the source's pixels along a face. At the least, level 1 shares the texels of
 * level 0, and with NEVER_BLURRED all levels do. The texels are left for the caller to fill.
 * Returns NULL if the task stops. */
Cube *cube_create(Task *task, int sharpest_size, int detail);
void cube_destroy(Cube *cube);

/* A level's rows are numbered through all its faces. */
static inline CubeTexel *cube_row(const Cube *cube, int level, size_t row) {
    return cube->texels + cube->level_start[level] + row * ((size_t)cube->level_size[level] + 1);
}

/* For radiance that is not negative. */
CubeTexel cube_texel(const float radiance[3]);

/* The direction, not of unit length, for face coordinates from -1 to 1; and the reverse. */
void cube_direction(int face, float u, float v, float direction[3]);
int cube_locate(const float direction[3], float *u, float *v);

/* The face coordinate of corner `index`: exactly opposite to that of corner size - index. */
static inline float cube_corner(int index, int size) {
    return (float)(2 * index - size) / (float)size;
}
