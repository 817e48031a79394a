/* The programs that some frames use, which their kernels on a GPU must hold. */
#pragma once

#include "device/jobs.h"

/* As a set: surfaces in the visibility buffer, and those that are drawn over it. */
enum { SURFACES_VISIBLE = 1, SURFACES_LAYERED = 2 };

/* A list of these is sorted by its first three fields, in this order. */
typedef struct ListedProgram {
    Site site;
    uint64_t fingerprint;
    const Program *program;
    uint32_t surfaces; /* that run a program with this site and fingerprint */
} ListedProgram;

static inline bool have_same_text(const ListedProgram *a, const ListedProgram *b) {
    return a->site == b->site && a->fingerprint == b->fingerprint;
}

/* Whether a kernel needs the text of a list's entry: it runs it, at one of its sites, and no
 * earlier entry has the same. */
static inline bool kernel_holds(DeviceKernel kernel, uint32_t features, const ListedProgram *list,
                                size_t k) {
    if ((kernel == KERNEL_SHADE_PIXELS && !(list[k].surfaces & SURFACES_VISIBLE)) ||
        (kernel == KERNEL_BLEND_PIXELS && !(list[k].surfaces & SURFACES_LAYERED)))
        return false;
    const Site site = list[k].site;
    const uint32_t feature = site == SITE_ALPHA      ? FEATURE_ALPHA_PROGRAMS
                             : site < SITE_BASE_PASS ? FEATURE_CUSTOM
                                                     : FEATURE_SHADERS;
    return features & feature && (k == 0 || !have_same_text(&list[k - 1], &list[k]));
}
