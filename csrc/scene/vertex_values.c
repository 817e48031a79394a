#include "scene/vertex_values.h"

#include <math.h>

#include "platform/compiler.h"

enum { NUMBERS_PER_JOB = 1 << 16, PIXEL_OVERHEAD = 8 /* what finding a face costs, in numbers */ };

/* Finds the rows of a pixel's corners. Nothing is trusted, since the caller may change its arrays
 * at any time. */
INLINE bool find_corners(const Interpolation *work, size_t frame, size_t pixel, size_t row_size,
                         const char *rows[3]) {
    const uint32_t id = (uint32_t)work->object_ids[pixel], face = (uint32_t)work->face_ids[pixel];
    if (id >= work->object_count)
        return false;
    const VertexValues *object = &work->objects[id];
    if (face >= object->face_count)
        return false;
    UNROLLED for (int k = 0; k < 3; k++) {
        const uint32_t vertex = (uint32_t)object->faces[face][k];
        if (vertex >= object->vertex_count)
            return false;
        rows[k] = object->values + frame * object->frame_step + vertex * row_size;
    }
    return true;
}

/* Measured from the first corner, so that a value which the corners share comes through exactly.
 * Processors differ in the sign that they give a NaN, so each is replaced by the same one. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `Real` is a type */
#define DEFINE_MIX(name, Real)                                                                     \
    INLINE void name(const char *rows[3], const float weights[3], size_t channels, char *result) { \
        const Real *a = (const Real *)rows[0], *b = (const Real *)rows[1],                         \
                   *c = (const Real *)rows[2], toward_b = weights[1], toward_c = weights[2];       \
        Real *restrict out = (Real *)result;                                                       \
        for (size_t k = 0; k < channels; k++) {                                                    \
            const Real value = a[k] + (toward_b * (b[k] - a[k]) + toward_c * (c[k] - a[k]));       \
            out[k] = value == value ? value : (Real)NAN;                                           \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
DEFINE_MIX(mix_floats, float)
DEFINE_MIX(mix_doubles, double)

INLINE void fill_background(double background, bool is_wide, size_t channels, char *result) {
    for (size_t k = 0; k < channels; k++) {
        if (is_wide)
            ((double *)result)[k] = background;
        else
            ((float *)result)[k] = (float)background;
    }
}

INLINE void interpolate_as(const Interpolation *shared, size_t begin, size_t end, bool is_wide,
                           size_t channels) {
    const Interpolation work = *shared;
    const size_t row_size = channels * (is_wide ? sizeof(double) : sizeof(float));
    for (size_t pixel = begin, frame = begin / work.frame_pixels; pixel < end; frame++) {
        for (const size_t stop = MIN(end, (frame + 1) * work.frame_pixels); pixel < stop; pixel++) {
            char *result = work.results + pixel * row_size;
            const char *rows[3];
            if (!find_corners(&work, frame, pixel, row_size, rows))
                fill_background(work.background, is_wide, channels, result);
            else if (is_wide)
                mix_doubles(rows, work.barycentrics[pixel], channels, result);
            else
                mix_floats(rows, work.barycentrics[pixel], channels, result);
        }
    }
}

/* Loops over a few channels are much quicker if the compiler knows how many. */
INLINE void interpolate_of_type(const Interpolation *work, size_t begin, size_t end, bool is_wide) {
    if (work->channels == 1)
        interpolate_as(work, begin, end, is_wide, 1);
    else if (work->channels == 2)
        interpolate_as(work, begin, end, is_wide, 2);
    else if (work->channels == 3)
        interpolate_as(work, begin, end, is_wide, 3);
    else
        interpolate_as(work, begin, end, is_wide, work->channels);
}

static void interpolate_range(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Interpolation *work = context;
    if (work->is_wide)
        interpolate_of_type(work, begin, end, true);
    else
        interpolate_of_type(work, begin, end, false);
}

bool interpolate_vertex_values(Team team, const Interpolation *work) {
    return parallel_ranges(team, work->frame_count * work->frame_pixels,
                           ceil_divide(NUMBERS_PER_JOB, work->channels + PIXEL_OVERHEAD),
                           interpolate_range, (void *)work);
}
