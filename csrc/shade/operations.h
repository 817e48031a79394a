/* What each arithmetic operation of a program does to its sources. */
#pragma once

#include "platform/lane_functions.h"
#include "scene/program.h"

INLINE vfloat truth(vmask mask) { return choose(mask, splat(1), splat(0)); }

INLINE vfloat unless_negative(vfloat v) { return choose(less_equal(v, splat(0)), splat(0), v); }
INLINE vfloat sum_of_products(const vfloat x[6]) {
    return vfma(x[0], x[1], vfma(x[2], x[3], x[4] * x[5]));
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
    default:                   __builtin_unreachable();
    }
    /* clang-format on */
}
