/* Joins shading to the programs of a kernel: their CUDA text, or the emulator's reading of them. */
#pragma once

#include "device/steps.h"

#ifdef __CUDACC_RTC__
#include <emitted_programs.h>
#else
static void run_program(Interpreter *vm, Fragments *f, Site site, bool is_setup);
#endif

void interpreter_set_up(Interpreter *vm, Fragments *f, const Program *program, Site site) {
    vm->program = program;
    run_program(vm, f, site, true);
}

void interpreter_run_light(Interpreter *vm, Fragments *f, Site site) {
    run_program(vm, f, site, false);
}
