/* What the kernel source expects of C, for NVRTC, which compiles C++ and has no standard headers.
 * Those are given to it empty. */
#pragma once

typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t, uintptr_t;

#define INT32_MAX 0x7FFFFFFF
#define INT32_MIN (-INT32_MAX - 1)
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FC00000)
#undef NULL
#define NULL nullptr
#undef assert
#define assert(condition) ((void)0)
#define offsetof(type, field) ((size_t)__INTADDR__(&((type *)0)->field))
#define restrict __restrict__
#define _Alignas alignas
#define _Static_assert static_assert

/* Only the host changes these. They are here so that structs have the same layout on both sides. */
#define _Atomic(type) type
typedef bool atomic_bool;
typedef int atomic_int;
typedef unsigned atomic_uint;
typedef size_t atomic_size_t;

#define __builtin_ctz(bits) (__ffs(bits) - 1)
#define __builtin_ctzll(bits) (__ffsll(bits) - 1)
#define __builtin_clz __clz
#define __builtin_inff() INFINITY
#define __builtin_nanf(text) NAN
#define __builtin_popcount __popc
#define __builtin_memcmp(a, b, size) 1 /* compares cache keys, and a thread caches nothing */

/* A thread's fragment stays in registers only if no call takes its address. So everything is
 * inlined, even what the CPU keeps out of line, unless it says otherwise. */
#define INLINE static __forceinline__
#define NOINLINE __attribute__((always_inline))
#define OUT_OF_LINE __noinline__
#define PER_ISA(name) __attribute__((always_inline))
#define UNLIKELY(condition) (condition)
#define UNROLLED _Pragma("unroll")
