/* A patch is a 16x16 square of a tile: the unit in which pixels are shaded and written out. It is
 * small enough for its whole working set to stay in the first-level cache. */
#pragma once

#include "platform/lane_math.h"
#include "raster/tile.h"
#include "shade/compositing.h"

enum {
    PATCH_SIZE = 16,
    PATCH_BLOCKS = PATCH_SIZE / BLOCK_SIZE, /* along one side */
    PATCH_ROW_VECTORS = PATCH_BLOCKS * BLOCK_VECTORS,
    PATCH_VECTORS = PATCH_SIZE * PATCH_SIZE / LANES,
    TILE_PATCHES = TILE_SIZE / PATCH_SIZE, /* along one side */
};

typedef struct {
    int x, y;                  /* of its first pixel, in the image */
    const SamplePlane *planes; /* the tile's, or NULL if nothing is drawn there */
    int first_vector;          /* within the tile */

    /* What has been painted, with `samples` entries for each vector. */
    int samples;
    vfloat3 *colors;
    vfloat *alphas; /* NULL if they are not wanted */
    bool is_flat;   /* only the first entry is set, because all are the same */
} Patch;

/* Gives a patch `samples` for each pixel, in `colors` and `alphas`. Those need room for them all,
 * and may be where it is already. */
void move_patch(Patch *patch, int samples, vfloat3 *colors, vfloat *alphas) PER_ISA(move_patch);

/* `at` is a place in the patch's colours. */
INLINE void blend_over(const Patch *patch, int at, vfloat3 color, vfloat opacity) {
    patch->colors[at] = color_over(color, opacity, patch->colors[at]);
    if (patch->alphas)
        patch->alphas[at] = opacity_over(opacity, patch->alphas[at]);
}

INLINE void blend_lanes(const Patch *patch, int at, uint32_t lanes, vfloat3 color, vfloat opacity) {
    if (lanes != ALL_LANES) {
        color = choose3(mask_from_bits(lanes), color, same3(splat(0)));
        opacity = choose(mask_from_bits(lanes), opacity, splat(0));
    }
    blend_over(patch, at, color, opacity);
}

INLINE int patch_to_tile(const Patch *patch, unsigned vector) {
    return patch->first_vector + block_vector(0, (int)(vector / PATCH_ROW_VECTORS)) +
           (int)(vector % PATCH_ROW_VECTORS);
}

/* The reverse: a tile's vector, as one of its patch. */
INLINE int tile_to_patch(unsigned vector) {
    return (int)(vector / (TILE_BLOCKS * BLOCK_VECTORS) % PATCH_BLOCKS * PATCH_ROW_VECTORS +
                 vector % PATCH_ROW_VECTORS);
}

/* Which patch a tile's vector lies in, counting by rows. */
INLINE int patch_of_vector(unsigned vector) {
    return (int)(vector / (TILE_PATCHES * PATCH_VECTORS) * TILE_PATCHES +
                 vector / PATCH_ROW_VECTORS % TILE_PATCHES);
}

INLINE bool in_same_patch(unsigned vector, unsigned other) {
    const unsigned within_patch = block_vector(PATCH_BLOCKS, PATCH_BLOCKS - 1) - 1;
    return (vector | within_patch) == (other | within_patch);
}

/* A patch's vectors are consecutive within each row of its blocks. */
INLINE const vint *triangles_in_row(const Patch *patch, int sample, int row) {
    return &patch->planes[sample].triangle[patch->first_vector + block_vector(0, row)];
}

/* Lists all of a patch's pixels, in the order of its vectors. */
INLINE void list_patch_pixels(const Patch *patch, vint *restrict out) {
    const int32_t corner = patch->y << 16 | patch->x;
    for (int row = 0; row < PATCH_BLOCKS; row++)
        UNROLLED for (int k = 0; k < PATCH_ROW_VECTORS; k++) *out++ =
            vector_pixels(k, PATCH_BLOCKS) + (corner + (row * BLOCK_SIZE << 16));
}

INLINE vint patch_pixels(const Patch *patch, unsigned vector) {
    return vector_pixels(vector, PATCH_BLOCKS) + (patch->y << 16 | patch->x);
}
