/* Lists a frame's shadow passes for the frame debugger, and draws a map part of the way. */
#pragma once

#include "frame/kernels.h"
#include "platform/compiler.h"

/* Returns false if the task stops. */
bool report_shadows(Team team, const Scene *scene, ShadowReport *report) PER_ISA(report_shadows);
