/* Spherical harmonics as Unity stores them: nine coefficients a channel, with the basis constants,
 * the cosine convolution and 1 / pi folded in, so that their plain sum against the polynomials
 * below is what a white diffuse surface reflects.
 *
 * Ramamoorthi and Hanrahan 2001, "An Efficient Representation for Irradiance Environment Maps". */
#pragma once

enum { SH_COUNT = 9 };

static inline void harmonics_polynomials(const float direction[3], float out[SH_COUNT]) {
    float x = direction[0], y = direction[1], z = direction[2];
    out[0] = 1;
    out[1] = y;
    out[2] = z;
    out[3] = x;
    out[4] = x * y;
    out[5] = y * z;
    out[6] = 3 * z * z - 1;
    out[7] = x * z;
    out[8] = x * x - y * y;
}

/* Adds light from a unit direction. `light` is what it would make a white surface that faces it
 * reflect, which is radiance times solid angle over pi. */
static inline void harmonics_add(double sh[SH_COUNT][3], const float direction[3],
                                 const float light[3]) {
    static const float CLAMPED_COSINE[SH_COUNT] = {
        1.f / 4, 1.f / 2, 1.f / 2, 1.f / 2, 15.f / 16, 15.f / 16, 5.f / 64, 15.f / 16, 15.f / 64};
    float polynomials[SH_COUNT];
    harmonics_polynomials(direction, polynomials);
    for (int k = 0; k < SH_COUNT; k++)
        for (int c = 0; c < 3; c++)
            sh[k][c] += CLAMPED_COSINE[k] * polynomials[k] * light[c];
}

/* The radiance from a unit direction of the smoothest sky that gives these coefficients. */
static inline void harmonics_radiance(const float sh[SH_COUNT][3], const float direction[3],
                                      float radiance[3]) {
    static const float DECONVOLUTION[SH_COUNT] = {1, 1.5f, 1.5f, 1.5f, 4, 4, 4, 4, 4};
    float polynomials[SH_COUNT];
    harmonics_polynomials(direction, polynomials);
    for (int c = 0; c < 3; c++) {
        radiance[c] = 0;
        for (int k = 0; k < SH_COUNT; k++)
            radiance[c] += DECONVOLUTION[k] * polynomials[k] * sh[k][c];
    }
}
