/* From shaded samples to bytes for display. */
#pragma once

#include "platform/lane_math.h"
#include "scene/scene.h"

/* Summed in pairs, so that equal samples give exactly their value. */
INLINE vfloat mean_of_samples(const vfloat *values, size_t stride, int samples) {
    vfloat sum = values[0] + values[stride];
    if (samples > 2)
        sum += values[2 * stride] + values[3 * stride];
    if (samples > 4)
        sum +=
            (values[4 * stride] + values[5 * stride]) + (values[6 * stride] + values[7 * stride]);
    return sum * (1.0f / (float)samples);
}

INLINE vfloat tone_map(vfloat x, ToneMapping mapping) {
    x = clamp(x, 0, 0x1p30f);
    if (mapping == TONE_REINHARD)
        return x / (1.0f + x);
    if (mapping == TONE_ACES) /* Narkowicz, "ACES filmic tone mapping curve", 2016 */
        return x * scale_add(x, 2.51f, 0.03f) / vfma(x, scale_add(x, 2.43f, 0.59f), splat(0.14f));
    return x;
}

INLINE vint to_level(vfloat x) { return to_int(scale_add(saturate(x), 255, 0.5f)); }

/* From here up, sRGB is one power law, over eight powers of two. */
#define LEAST_BRIGHT 0x1p-8f

/* x^(1/2.4) is a polynomial in the mantissa, times a factor for the exponent. */
INLINE vfloat srgb_curve(vfloat x, vfloat of_exponent) {
    static const float OF_MANTISSA[] = {0.376330323f, 0.952814852f,   -0.491730095f,
                                        0.208567738f, -0.0514169984f, 0.00543537088f};
    vfloat mantissa = as_float((as_int(x) & 0x007FFFFF) | 0x3F800000);
    return vfma(polynomial(mantissa, OF_MANTISSA, 6), of_exponent, splat(0.5f - 255 * 0.055f));
}

/* `is_bright` promises that no lane is NaN or below LEAST_BRIGHT. */
INLINE vint to_srgb_level(vfloat x, bool is_bright) {
    /* 255 * 1.055 * 2^(k / 2.4), for k from -7 to -1, and then -8 */
    static const float OF_EXPONENT[8] = {35.6277574f, 47.5573505f, 63.4814467f, 84.7375651f,
                                         113.111079f, 150.985176f, 201.541031f, 26.6906605f};
    x = vmin(is_bright ? x : positive_part(x), splat(1 - 0x1p-24f));
    const vfloat factor = lookup8(OF_EXPONENT, as_int(x) >> 23);
    if (is_bright)
        return to_int(srgb_curve(x, factor));
    const vfloat curved =
        srgb_curve(x, choose(less(x, splat(LEAST_BRIGHT)), splat(19.9954028f), factor));
    return to_int(choose(less(x, splat(0.0031308f)), scale_add(x, 255 * 12.92f, 0.5f), curved));
}

typedef struct {
    bool gamma;
    bool adjusts; /* by exposure or tone mapping */
    float exposure;
    ToneMapping tone_mapping;
    bool is_bright; /* as to_srgb_level takes it */
} Encoding;

INLINE Encoding scene_encoding(const Scene *scene) {
    return (Encoding){scene->gamma, scene->exposure != 1 || scene->tone_mapping != TONE_NONE,
                      scene->exposure, scene->tone_mapping, false};
}

INLINE vint encode_channel(Encoding encoding, vfloat x) {
    if (encoding.adjusts)
        x = tone_map(x * encoding.exposure, encoding.tone_mapping);
    return encoding.gamma ? to_level(x) : to_srgb_level(x, encoding.is_bright);
}

/* Red in the low byte. */
INLINE vint encode_rgb(Encoding encoding, vfloat3 color) {
    return encode_channel(encoding, color.x) | encode_channel(encoding, color.y) << 8 |
           encode_channel(encoding, color.z) << 16;
}

INLINE bool is_bright(vfloat3 color) {
    const vfloat least = splat(LEAST_BRIGHT);
    return all(less(least, color.x) & less(least, color.y) & less(least, color.z));
}

/* From premultiplied colour to straight, as image files store it. */
INLINE vint encode_rgba(Encoding encoding, vfloat4 color) {
    vfloat alpha = choose(less(splat(0), color.w), color.w, splat(1));
    vint rgb = encode_rgb(encoding, (vfloat3){color.x / alpha, color.y / alpha, color.z / alpha});
    return rgb | (vint)((vuint)to_level(color.w) << 24);
}

/* Gives -0 and NaN one bit pattern each, whatever arithmetic made them. */
INLINE vfloat canonical(vfloat x) {
    return choose(equal(x, x), x + 0.0f, as_float(splat_int(0x7FC00000)));
}
