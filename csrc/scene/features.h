/* What a build of the kernels may meet. The CPU's is ready for everything. A GPU kernel is compiled
 * for the features of the frames at hand, since code that never runs still takes up registers. */
#pragma once

typedef enum {
    FEATURE_PHONG = 1 << 0,
    FEATURE_STANDARD = 1 << 1,
    FEATURE_TEXTURES = 1 << 2, /* maps, lightmaps, cookies and vertex colours */
    FEATURE_SHADOWS = 1 << 3,
    FEATURE_DEMOTED_LIGHTS = 1 << 4,
    FEATURE_ENVIRONMENTS = 1 << 5,
    FEATURE_MULTISAMPLING = 1 << 6,
    FEATURE_CUTOUTS = 1 << 7,
    FEATURE_SPOT_LIGHTS = 1 << 8,
    FEATURE_ORTHOGRAPHIC = 1 << 9,
    FEATURE_BLENDING = 1 << 10, /* materials that blend */
    FEATURE_LAYERS = 1 << 11,   /* lists of fragments over the visibility buffer */
    FEATURE_ORDERED = 1 << 12,  /* passes among those that are drawn with their own state */
    FEATURE_STROKES = 1 << 13,  /* points and lines */

    /* A kernel with one of these three holds the text of the programs that it may meet. */
    FEATURE_CUSTOM = 1 << 14,
    FEATURE_SHADERS = 1 << 15,
    FEATURE_ALPHA_PROGRAMS = 1 << 16,
    FEATURE_PROGRAMS = FEATURE_CUSTOM | FEATURE_SHADERS | FEATURE_ALPHA_PROGRAMS,
    FEATURE_PARTS_OF_BASE = 1 << 17, /* of a custom base function, for a capture of terms */

    FEATURE_POLLING = 1 << 30, /* for Ctrl-C, within a batch of fragments; only on the CPU */
} Feature;

#ifndef FEATURES
#define FEATURES (~0u)
#endif

#define USES(feature) ((FEATURES & (feature)) != 0)
