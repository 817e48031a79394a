/* The processor's instruction sets and floating-point controls. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool cpu_has_avx2(void);
bool cpu_has_avx512(void);
/* Eases off within a spin loop. */
void cpu_relax(void);

/* Sets round-to-nearest with denormals kept and traps off, whatever other libraries in the process
 * have chosen. Returns the state to restore. */
typedef uint64_t FloatState;
FloatState cpu_standard_floats(void);
void cpu_restore_floats(FloatState state);
