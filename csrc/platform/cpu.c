#include "platform/cpu.h"

#if defined(__x86_64__)
#include <cpuid.h>
#include <emmintrin.h>

static bool has_all(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

/* The operating system must also save the registers: `saved_state` is the XCR0 bits for them. */
static bool has_features(uint32_t leaf7_features, uint32_t saved_state) {
    uint32_t a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) ||
        !has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_POPCNT))
        return false;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return has_all(a, saved_state) && __get_cpuid_count(7, 0, &a, &b, &c, &d) &&
           has_all(b, bit_AVX2 | bit_BMI | bit_BMI2 | leaf7_features);
}

bool cpu_has_avx2(void) { return has_features(0, 0x06); }

bool cpu_has_avx512(void) {
    return has_features(bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL, 0xE6);
}

void cpu_relax(void) { _mm_pause(); }

FloatState cpu_standard_floats(void) {
    FloatState previous = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK);
    return previous;
}

void cpu_restore_floats(FloatState state) { _mm_setcsr((unsigned)state); }

#else
bool cpu_has_avx2(void) { return false; }
bool cpu_has_avx512(void) { return false; }

#if defined(__aarch64__)
void cpu_relax(void) { __asm__ volatile("isb"); }

FloatState cpu_standard_floats(void) {
    FloatState previous;
    __asm__ volatile("mrs %0, fpcr" : "=r"(previous));
    cpu_restore_floats(0);
    return previous;
}

void cpu_restore_floats(FloatState state) { __asm__ volatile("msr fpcr, %0" : : "r"(state)); }

#else
#include <fenv.h>

void cpu_relax(void) {}

FloatState cpu_standard_floats(void) {
    int previous = fegetround();
    fesetround(FE_TONEAREST);
    return (FloatState)previous;
}

void cpu_restore_floats(FloatState state) { fesetround((int)state); }
#endif
#endif
