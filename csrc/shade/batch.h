/* The size of a batch of fragments, and the small types that its arrays hold. */
#pragma once

#include "platform/lane_math.h"

/* A GPU thread shades one fragment. Every index is then a constant, and the arrays are registers.
 */
enum { BATCH_SIZE = LANES == 1 ? 1 : 256, BATCH_VECTORS = BATCH_SIZE / LANES };
enum { IS_ONE_FRAGMENT = BATCH_SIZE == 1 };

/* Bit v stands for vector v. Unlike a list, it needs no store whose address waits on shading. */
typedef uint64_t VectorSet;
_Static_assert(BATCH_VECTORS <= 64, "a VectorSet must hold a batch");
INLINE int first_vector(VectorSet set) { return IS_ONE_FRAGMENT ? 0 : __builtin_ctzll(set); }

/* NOLINTBEGIN(bugprone-macro-parentheses): `v` is a name being declared */
#define EACH_VECTOR_IN(v, set)                                                                     \
    for (VectorSet v##_left = (set), v; v##_left && (v = first_vector(v##_left), 1);               \
         v##_left &= v##_left - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    vfloat u, v;
} vfloat2;

typedef struct {
    vfloat2 ddx, ddy;
} Derivatives;
