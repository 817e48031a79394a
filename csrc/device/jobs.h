/* What the host hands to each kernel. Every pointer in a job, and in all that it points to, is a
 * device address. No type here depends on the lane width, so both sides lay them out alike. */
#pragma once

#include "frame/pass_draws.h"
#include "frame/screens.h"
#include "shade/encode.h"

/* X(constant, function, type of its job) */
#define DEVICE_KERNELS(X)                                                                          \
    X(KERNEL_DRAW_FACES, draw_faces, RasterJob)                                                    \
    X(KERNEL_DRAW_REGIONS, draw_regions, RasterJob)                                                \
    X(KERNEL_SHADE_PIXELS, shade_pixels, PixelJob)                                                 \
    X(KERNEL_BLEND_PIXELS, blend_pixels, PixelJob)                                                 \
    X(KERNEL_DESCRIBE_PIXELS, describe_pixels, PixelJob)                                           \
    X(KERNEL_COPY_GRABS, copy_grabs, PixelJob)                                                     \
    X(KERNEL_COPY_DEPTHS, copy_depths, DepthJob)

#define KERNEL_CONSTANT(constant, function, job) constant,
typedef enum { DEVICE_KERNELS(KERNEL_CONSTANT) KERNEL_COUNT } DeviceKernel;

enum { WARP_SIZE = 32, BLOCK_THREADS = 128 };

/* A thread's place in the whole grid. */
typedef struct {
    uint32_t x, y, z;
} Thread;

/* One sample of a visibility buffer: the inverse depth, in an order that integers share, above the
 * triangle's number counted down from NO_TRIANGLE. The greatest is then the nearest and, of those,
 * the first in the scene, in whatever order they arrive. Zero is the background. */
typedef uint64_t VisibleSample;

/* A turn of frame/draw_order.h. Its stage is the number of grabs before it. */
typedef struct {
    uint32_t stage;
    bool is_ordered;
    bool skips_hidden; /* what the visibility buffer hides can have no effect */
    PassState pass;    /* if it is ordered */
} Turn;

/* Columns, rows and frames of a job. */
typedef struct {
    uint32_t first[3], size[3];
} Scissor;

/* For each pixel within the scissor, a linked list of the blended and ordered fragments that one
 * stage draws there. They are numbered from 1, and 0 ends a list. Each field has an array, so that
 * neighbouring threads use neighbouring words. */
typedef struct {
    Scissor scissor;
    uint32_t stage;
    uint32_t capacity;     /* of the arrays */
    uint64_t *count;       /* if this reaches the capacity, the lists are incomplete */
    uint64_t most_counted; /* past this, counting is given up too */
    uint32_t *heads, *next;
    int32_t *triangles;
    uint32_t *turns;  /* with FEATURE_ORDERED */
    uint32_t *depths; /* as in a VisibleSample; an array for each sample */
    uint8_t *covered; /* a bit for each sample */
} LayerLists;

/* A visibility buffer, with each pixel's samples together, or else a shadow map. */
typedef struct {
    View view;
    Viewpoint viewpoint;
    void *samples;
    uint32_t frame; /* in the job */
    const Turn *turns;
    const Scene *scene;  /* if an alpha program needs it */
    const Screen *depth; /* likewise, or NULL */
} RasterTarget;

typedef struct {
    Draw draw;
    int32_t first_triangle;
    uint32_t turn;
    const RasterTarget *target;
    const Object *cutout; /* the object, if it has an alpha test */
} RasterDraw;

enum { QUEUED_TRIANGLE_SIZE = 80, REGIONS_PER_INDEX = 16 };

/* Each word counts both triangles and regions. They start at zero. */
typedef struct {
    uint64_t asked, unused;
} QueueCounts;

/* See region_queue.h. */
typedef struct {
    QueueCounts *counts;
    struct QueuedTriangle *triangles;
    int32_t *first_regions; /* of each triangle */
    uint32_t *index;        /* the triangle of every REGIONS_PER_INDEXth region */
    uint32_t triangle_capacity, region_capacity;
} RegionQueue;

typedef struct {
    const uint32_t *is_cancelled;
    const RasterDraw *draws;
    const int32_t *first_faces; /* of each draw, as if their faces lay end to end */
    uint32_t draw_count, face_count;
    bool is_shadow;
    RegionQueue queue;
    uint32_t region_warps; /* how many share the queue */
    LayerLists lists;      /* with FEATURE_LAYERS, where fragments go */
} RasterJob;

/* LightSpheres, one lane wide. */
typedef struct {
    float center[3], radius_squared;
    int32_t index;
} LightSphere;

typedef struct {
    ObjectLighting plan;
    const Object *object;
    const Mesh *mesh;
    const Material *material;
    float eye_from_object[3][4];
    uint32_t index; /* in the scene */
} DrawnObject;

/* A sample that layers have yet to be drawn over. Only between stages is the second part kept. */
typedef struct {
    _Alignas(16) float color[3];
    float coverage;
} CanvasSample;

typedef struct {
    float alpha, inverse_depth;
    int32_t stencil;
} CanvasState;

typedef struct {
    CanvasSample *canvas;
    CanvasState *states;
    float far_inverse_depth;
    uint32_t grab_count;
    const Turn *turns;
    /* If there are grabs: the depth texture, if there is one, and then each of them. */
    const Screen *screens;
    uint32_t first_grab;
} FrameLayers;

/* One frame's part in one pass. */
typedef struct {
    Lighting lighting;
    const VisibleSample *visible;
    int samples;
    uint8_t sample_offsets[MAX_SAMPLES][2];
    uint32_t object_count;
    const DrawnObject *objects;
    const int32_t *first_triangles; /* of each of those */
    Encoding encoding;
    char *pixels;
    float *sum; /* if the lights take several passes, RGB so far */
    bool is_first, is_last;
    const Screen *depth; /* or NULL */
    FrameLayers layers;
} FramePass;

typedef struct {
    const uint32_t *is_cancelled;
    const FramePass *frames;
    uint32_t width, height;
    Output output;    /* each frame has its own pixels */
    LayerLists lists; /* with FEATURE_LAYERS; threads then count from its scissor */
} PixelJob;

/* From each frame's image of distances to its depth texture. */
typedef struct {
    const uint32_t *is_cancelled;
    const Camera *cameras;
    const float *distances;
    float *texels;
} DepthJob;

/* In the texture of a screen, which has a border. */
INLINE size_t screen_floats(uint32_t width, uint32_t height) {
    return (size_t)4 * (width + 2) * (height + 2);
}
