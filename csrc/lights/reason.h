/* Why a light is where it is for an object. binding/enums.c names these. */
#pragma once

typedef enum {
    REASON_UNLIT,
    REASON_OFF,
    REASON_MASKED,
    REASON_BAKED,
    REASON_OUT_OF_RANGE,
    REASON_OUTSIDE_CONE,
    /* From here on, the light reaches the object. */
    REASON_MAIN,
    REASON_IMPORTANT,
    REASON_WITHIN_COUNT,
    REASON_LAST_PIXEL,
    /* The last pixel light, with almost no share of its add pass. */
    REASON_FAINT_TIED,
    REASON_FAINT_SHADOWED_SUN,
    REASON_FAINT_SLIGHT_LEAD,
    REASON_BEYOND_COUNT,
    REASON_NOT_IMPORTANT,
    REASON_LAST_VERTEX,
    REASON_BEYOND_VERTEX,
    REASON_DIRECTIONAL_SH,
    REASON_ONLY_PIXEL_LIGHTS,
} Reason;
