/* What each arithmetic operation of a program does to its sources. */
#pragma once

#include "platform/lane_functions.h"
#include "scene/program.h"
#include "shade/brdf.h"

INLINE vfloat truth(vmask mask) { return choose(mask, splat(1), splat(0)); }

/* Unlike positive_part, this passes NaN on. */
INLINE vfloat unless_negative(vfloat v) { return vmax(splat(0), v); }

INLINE vfloat sum_of_products(const vfloat x[6]) {
    return vfma(x[0], x[1], vfma(x[2], x[3], x[4] * x[5]));
}

INLINE vfloat truncated(vfloat v) { return flip_sign(vfloor(vabs(v)), sign_bit(v)); }

/* Conversions saturate, and take NaN to 0. */
INLINE vint saturated_int(vfloat v) {
    return to_int(choose(is_number(v), clamp(v, -0x1p31f, 0x1.fffffep30f), splat(0)));
}

INLINE vuint saturated_uint(vfloat v) {
    const vfloat within = clamp(v, 0, 0x1.fffffep31f), high = vfloor(within * 0x1p-16f);
    return (vuint)to_int(high) << 16 | (vuint)to_int(vfma(high, splat(-0x1p16f), within));
}

INLINE vfloat uint_to_float(vuint v) {
    return vfma(to_float((vint)(v >> 16)), splat(0x1p16f), to_float((vint)(v & 0xFFFF)));
}

INLINE vuint uint_quotient(vuint a, vuint b) {
    const vuint by_zero =
        (vuint)choose_int(int_equal((vint)b, splat_int(0)), splat_int(-1), splat_int(0));
    return a / (b | by_zero) | by_zero;
}

INLINE vuint negated_if(vuint v, vuint all_ones) { return (v ^ all_ones) - all_ones; }

INLINE vuint int_quotient(vuint a, vuint b) {
    const vuint a_sign = (vuint)((vint)a >> 31), b_sign = (vuint)((vint)b >> 31);
    const vuint size = uint_quotient(negated_if(a, a_sign), negated_if(b, b_sign));
    return (vuint)choose_int(int_equal((vint)b, splat_int(0)), splat_int(-1),
                             (vint)negated_if(size, a_sign ^ b_sign));
}

INLINE vuint evaluate_integer(Operation operation, const vfloat x[6]) {
    const vuint a = as_uint(x[0]), b = as_uint(x[1]), top = (vuint)splat_int(INT32_MIN);
    /* clang-format off */
    switch (operation) {
    case OP_INT_ADD:          return a + b;
    case OP_INT_SUBTRACT:     return a - b;
    case OP_INT_MULTIPLY:     return a * b;
    case OP_INT_DIVIDE:       return int_quotient(a, b);
    case OP_UINT_DIVIDE:      return uint_quotient(a, b);
    case OP_BIT_AND:          return a & b;
    case OP_BIT_OR:           return a | b;
    case OP_BIT_XOR:          return a ^ b;
    case OP_SHIFT_LEFT:       return a << (b & 31);
    case OP_SHIFT_RIGHT:      return (vuint)((vint)a >> (vint)(b & 31));
    case OP_UINT_SHIFT_RIGHT: return a >> (b & 31);
    case OP_INT_LESS:         return as_uint(truth(int_less((vint)a, (vint)b)));
    case OP_UINT_LESS:        return as_uint(truth(int_less((vint)(a ^ top), (vint)(b ^ top))));
    case OP_INT_EQUAL:        return as_uint(truth(int_equal((vint)a, (vint)b)));
    case OP_TO_INT:           return (vuint)saturated_int(x[0]);
    case OP_TO_UINT:          return saturated_uint(x[0]);
    case OP_FROM_INT:         return as_uint(to_float((vint)a));
    case OP_FROM_UINT:        return as_uint(uint_to_float(a));
    case OP_AS_INT:           return as_uint(choose(is_number(x[0]), x[0], V_NAN));
    case OP_AS_FLOAT:         return a;
    default:                  __builtin_unreachable();
    }
    /* clang-format on */
}

/* A power in the fragment stage is found by squaring if its exponent is a constant, and this holds.
 * Squaring rounds differently, so only the program decides on it, and never the batch. */
INLINE bool suits_squaring(vfloat exponent) {
    return all(less_equal(splat(2), exponent) & less_equal(exponent, splat(128)) &
               is_whole(exponent));
}

/* Bases that are smaller count as zero, since denormals are slow. A float's bits are nearly its
 * logarithm, so this is just above the root of 2^LEAST_EXPONENT. */
INLINE vfloat negligible_base(uint32_t exponent) {
    const uint32_t below_one = (uint32_t)-LEAST_EXPONENT << 23;
    return as_float(as_int(splat(1)) - (int32_t)(below_one / exponent));
}

/* Takes a few vectors at once, so that their multiplications overlap. It changes `x`. */
INLINE void raise_by_squaring(vfloat *x, int count, uint32_t exponent, vfloat negligible,
                              vfloat *result) {
    UNROLLED for (int k = 0; k < count; k++) result[k] = x[k] =
        choose(less(vabs(x[k]), negligible), uint_as_float(sign_bit(x[k])), x[k]);
    for (uint32_t bit = 1u << (31 - __builtin_clz(exponent)) >> 1; bit; bit >>= 1) {
        UNROLLED for (int k = 0; k < count; k++) result[k] *= result[k];
        if (exponent & bit)
            UNROLLED for (int k = 0; k < count; k++) result[k] *= x[k];
    }
}

INLINE vfloat specular_term(const vfloat x[6]) {
    const Microfacets m = microfacets(x[1], x[3]);
    return ggx_specular(&m, x[0], x[2], splat(1));
}

INLINE vfloat diffuse_term(const vfloat x[6]) {
    const vfloat grazing_gain = vfma(x[2] * x[2], x[3] + x[3], splat(-0.5f));
    return x[0] * disney_scattering(x[0], schlick_weight(x[1]), grazing_gain);
}

INLINE vfloat evaluate(Operation operation, const vfloat x[6]) {
    /* clang-format off */
    switch (operation) {
    case OP_ADD:               return x[0] + x[1];
    case OP_SUBTRACT:          return x[0] - x[1];
    case OP_MULTIPLY:          return x[0] * x[1];
    case OP_DIVIDE:            return x[0] / x[1];
    case OP_MULTIPLY_ADD:      return vfma(x[0], x[1], x[2]);
    case OP_MULTIPLY_SUBTRACT: return vfma(x[0], x[1], -x[2]);
    case OP_SUBTRACT_PRODUCT:  return vfma(-x[0], x[1], x[2]);
    case OP_DOT2:              return vfma(x[0], x[1], x[2] * x[3]);
    case OP_DOT:               return sum_of_products(x);
    case OP_POSITIVE_DOT:      return unless_negative(sum_of_products(x));
    case OP_NEGATIVE:          return -x[0];
    case OP_ABSOLUTE:          return vabs(x[0]);
    case OP_MINIMUM:           return full_minimum(x[0], x[1]);
    case OP_MAXIMUM:           return full_maximum(x[0], x[1]);
    case OP_FLOOR:             return vfloor(x[0]);
    case OP_CEIL:              return -vfloor(-x[0]);
    case OP_RINT:              return vrint(x[0]);
    case OP_LESS:              return truth(less(x[0], x[1]));
    case OP_LESS_EQUAL:        return truth(less_equal(x[0], x[1]));
    case OP_EQUAL:             return truth(equal(x[0], x[1]));
    case OP_SELECT:            return choose(equal(x[0], splat(0)), x[2], x[1]);
    case OP_SQRT:              return vsqrt(x[0]);
    case OP_INVERSE_SQRT:      return inverse_sqrt(x[0]);
    case OP_EXP2:              return full_exp2(x[0]);
    case OP_LOG2:              return full_log2(x[0]);
    case OP_SIN:               return vsin(x[0]);
    case OP_COS:               return vcos(x[0]);
    case OP_ARCTAN2:           return full_arctan2(x[0], x[1]);
    case OP_POWER:             return full_power(x[0], x[1]);
    case OP_COPY:              return x[0];
    case OP_FMIN:              return choose(is_number(x[1]), vmin(x[0], x[1]), x[0]);
    case OP_FMAX:              return choose(is_number(x[1]), vmax(x[0], x[1]), x[0]);
    case OP_SATURATE:          return saturate(x[0]);
    case OP_TRUNC:             return truncated(x[0]);
    case OP_FRACTION:          return x[0] - vfloor(x[0]);
    case OP_DISNEY_DIFFUSE:    return diffuse_term(x);
    case OP_GGX_SPECULAR:      return specular_term(x);
    default:                   return uint_as_float(evaluate_integer(operation, x));
    }
    /* clang-format on */
}
