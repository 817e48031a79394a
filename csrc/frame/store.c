#include "frame/store.h"

#include "shade/compositing.h"

enum { PATCH_PIXELS = PATCH_SIZE * PATCH_SIZE };

void resolve_patch(Patch *patch) {
    const int samples = patch->samples;
    patch->samples = 1;
    for (size_t v = 0; samples > 1 && v < PATCH_VECTORS; v++) {
        const vfloat3 *colors = &patch->colors[v * samples];
        patch->colors[v] = (vfloat3){mean_of_samples(&colors->x, 3, samples),
                                     mean_of_samples(&colors->y, 3, samples),
                                     mean_of_samples(&colors->z, 3, samples)};
        if (patch->alphas)
            patch->alphas[v] = mean_of_samples(&patch->alphas[v * samples], 1, samples);
    }
}

void find_clear_pixels(const Patch *patch, vmask *is_clear) {
    for (size_t v = 0; v < (patch->is_flat ? 1 : PATCH_VECTORS); v++)
        is_clear[v] = has_no_opaque_sample(&patch->alphas[v * patch->samples], patch->samples);
}

void keep_highlights(Patch *patch, const vmask *is_clear, Encoding encoding) {
    for (int v = 0; v < (patch->is_flat ? 1 : PATCH_VECTORS); v++) {
        vfloat *alpha = &patch->alphas[v];
        *alpha =
            choose(is_clear[v], alpha_for_highlight(encoding, patch->colors[v], *alpha), *alpha);
    }
}

void prefetch_patch(const Target *target, const Patch *patch) {
    const Output *output = target->output;
    const size_t pixel_size = (size_t)output->channels * (output->is_uint8 ? 1 : sizeof(float));
    const size_t stride = pixel_size * target->width,
                 size = pixel_size * MIN(target->width - patch->x, PATCH_SIZE);
    const char *row = target->pixels + stride * patch->y + pixel_size * patch->x;
    for (int left = MIN(target->height - patch->y, PATCH_SIZE); left > 0; left--, row += stride) {
        for (size_t offset = 0; offset < size; offset += CACHE_LINE)
            __builtin_prefetch(row + offset, 1);
        __builtin_prefetch(row + size - 1, 1);
    }
}

/* A patch as 4-byte words, with each channel in the order of the patch's vectors. */
typedef union {
    vfloat vectors[4][PATCH_VECTORS];
    float words[4][PATCH_PIXELS];
} Planar;

/* Where a row of pixels starts. It goes on for four pixels in each of four blocks. */
INLINE int row_start(int row) {
    return row / BLOCK_SIZE * PATCH_BLOCKS * BLOCK_PIXELS + row % BLOCK_SIZE * BLOCK_SIZE;
}

/* 0 channels stands for 3 bytes of one word. */
INLINE void interleave_row(char *restrict out, const Planar *planar, int row, int channels) {
    if (channels == 0) {
        store_rgb8((uint8_t *)out, planar->words[0] + row_start(row));
        return;
    }
    UNROLLED for (int block = 0; block < PATCH_BLOCKS; block++) {
        float words[4 * BLOCK_SIZE] = {0};
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): vector stores filled it */
        UNROLLED for (int k = 0; k < channels * BLOCK_SIZE; k++) words[k] =
            planar->words[k % channels][row_start(row) + block * BLOCK_PIXELS + k / channels];
        size_t size = sizeof(float) * channels * BLOCK_SIZE;
        memcpy(out + block * size, words, size);
    }
}

INLINE void store_rows(const Target *target, const Patch *patch, const Planar *planar,
                       int channels) {
    const size_t pixel_size = channels ? sizeof(float) * channels : 3,
                 stride = pixel_size * target->width;
    const int columns = MIN(target->width - patch->x, PATCH_SIZE),
              rows = MIN(target->height - patch->y, PATCH_SIZE);
    char *out = target->pixels + stride * patch->y + pixel_size * patch->x;
    for (int row = 0; row < rows; row++, out += stride) {
        if (columns == PATCH_SIZE) {
            interleave_row(out, planar, row, channels);
        } else {
            char whole_row[sizeof(float[4]) * PATCH_SIZE];
            interleave_row(whole_row, planar, row, channels);
            memcpy(out, whole_row, pixel_size * columns);
        }
    }
}

static void encode_patch(const Target *target, const Patch *patch, int count,
                         vfloat *restrict out) {
    const vfloat3 *colors = patch->colors;
    const Encoding encoding = target->encoding;
    if (target->output->channels == 4) {
        for (int v = 0; v < count; v++)
            out[v] = (vfloat)encode_rgba(
                encoding, (vfloat4){colors[v].x, colors[v].y, colors[v].z, patch->alphas[v]});
    } else if (!encoding.adjusts && !encoding.gamma) {
        for (int v = 0; v < count; v++)
            out[v] =
                (vfloat)(is_bright(colors[v]) ? encode_rgb((Encoding){.is_bright = true}, colors[v])
                                              : encode_rgb((Encoding){0}, colors[v]));
    } else {
        for (int v = 0; v < count; v++)
            out[v] = (vfloat)encode_rgb(encoding, colors[v]);
    }
}

static void copy_channel(const Output *output, const Patch *patch, int channel, int count,
                         vfloat *restrict out) {
    bool is_alpha = channel == 3 || output->kind == OUTPUT_ALPHA;
    for (int v = 0; v < count; v++) {
        vfloat value = is_alpha ? patch->alphas[v] : (&patch->colors[v].x)[channel];
        out[v] = output_holds_integers(output) ? value : canonical(value);
    }
}

void store_patch(const Target *target, const Patch *patch) {
    const Output *output = target->output;
    const int count = patch->is_flat ? 1 : PATCH_VECTORS,
              planes = output->is_uint8 ? 1 : output->channels;
    Planar planar;
    for (int k = 0; k < planes; k++) {
        if (output->is_uint8)
            encode_patch(target, patch, count, planar.vectors[k]);
        else
            copy_channel(output, patch, k, count, planar.vectors[k]);
        for (int v = count; v < PATCH_VECTORS; v++)
            planar.vectors[k][v] = planar.vectors[k][0];
    }
    if (output->is_uint8 && output->channels == 3)
        store_rows(target, patch, &planar, 0);
    else if (planes == 1)
        store_rows(target, patch, &planar, 1);
    else if (planes == 2)
        store_rows(target, patch, &planar, 2);
    else if (planes == 3)
        store_rows(target, patch, &planar, 3);
    else
        store_rows(target, patch, &planar, 4);
}
