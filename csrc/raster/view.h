/* A camera as the rasteriser sees it, and objects placed in front of it.
 *
 * Screen positions are fixed point with 8 fractional bits ("subpixels"), y down, measured from the
 * middle of the image. The depth test compares inverse depth, which is linear across the screen and
 * grows toward the eye: 1 / depth in perspective, with -depth in its place otherwise. Floats keep
 * its relative precision at any distance, so the near and far planes never cost accuracy. */
#pragma once

#include "platform/compiler.h"
#include "scene/camera.h"
#include "scene/object.h"

enum {
    SUBPIXEL_BITS = 8,
    SUBPIXELS = 1 << SUBPIXEL_BITS,
    GUARD_BAND = 1 << 22, /* in subpixels; triangles that reach it are clipped */
    BLOCK_SIZE = 4,       /* pixels are stored, and large triangles' depths rounded, by blocks */
    TILE_SIZE = 64,       /* the largest; small images use half */
};
_Static_assert(MAX_IMAGE_SIZE / 2 * SUBPIXELS < GUARD_BAND, "the guard band must hold any image");

/* Keeps the inverse depth finite in a perspective view that has no near plane. */
#define LEAST_NEAR_DEPTH 0x1p-100f

typedef struct {
    Affine screen_from_world; /* to x and y in subpixels, times the depth in perspective; depth */
    bool orthographic;
    bool is_mirrored;
    float near_depth, far_depth, far_inverse_depth;
    float pixel_size; /* in the world; in perspective, at a depth of 1 */
    int size[2];      /* in pixels */
    int middle[2];    /* the pixel whose top left corner is the screen's origin */
    int tile_shift, tiles[2];
    int samples;
    uint8_t sample_offsets[MAX_SAMPLES][2]; /* in subpixels from a pixel's top left corner */
    int sample_reach;                       /* how far they stray from its centre */
} View;

/* Round ends let lines join. A blended line's are flat, or each joint would be blended twice. */
typedef enum { SHAPE_TRIANGLE, SHAPE_POINT, SHAPE_ROUND_LINE, SHAPE_FLAT_LINE } Shape;

/* An object in a view. */
typedef struct {
    const Mesh *mesh; /* NULL if the object cannot be seen */
    float screen_from_object[3][4];
    float front_sign;  /* of a front face's screen area; 0 keeps both sides */
    float screen_area; /* at most this many pixels are covered */
    BlendMode blend_mode;
    Shape shape;
} Draw;

/* `least_tiles` asks for smaller tiles if there would be fewer. Tiles never affect the image. */
View view_from_camera(const Camera *camera, size_t least_tiles) PER_ISA(view_from_camera);
/* The same view and tiles, with one sample at each pixel's centre. */
View view_at_centers(View view) PER_ISA(view_at_centers);
/* In a shadow map, both sides of a face are drawn. */
Draw view_place(const View *view, const Object *object, bool is_shadow) PER_ISA(view_place);

INLINE size_t view_tile_count(const View *view) { return (size_t)view->tiles[0] * view->tiles[1]; }

/* From a sample's offset to its distance in pixels from the pixel's centre. */
INLINE float subpixel_shift(int offset) { return (float)offset / SUBPIXELS - 0.5f; }

INLINE bool draw_has_strokes(const Draw *draw) {
    return USES(FEATURE_STROKES) && draw->shape != SHAPE_TRIANGLE;
}

INLINE bool draw_is_blended(const Draw *draw) {
    return draw->mesh && draw->blend_mode >= BLEND_FADE;
}
