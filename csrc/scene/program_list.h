/* The programs that some frames use, which their kernels on a GPU must hold. */
#pragma once

#include "scene/program.h"

/* A list of these is sorted by its fields, in this order. */
typedef struct ListedProgram {
    Site site;
    uint64_t fingerprint;
    const Program *program;
} ListedProgram;

/* Whether a kernel needs the text of a list's entry: one of its sites runs it, and no earlier
 * entry has the same. */
static inline bool kernel_holds(uint32_t features, const ListedProgram *list, size_t k) {
    const Site site = list[k].site;
    const uint32_t feature = site == SITE_ALPHA      ? FEATURE_ALPHA_PROGRAMS
                             : site < SITE_BASE_PASS ? FEATURE_CUSTOM
                                                     : FEATURE_SHADERS;
    return features & feature &&
           (k == 0 || list[k - 1].site != site || list[k - 1].fingerprint != list[k].fingerprint);
}
