/* Shares the scenes of a batch among threads. */
#pragma once

#include "frame/kernels.h"
#include "platform/compiler.h"

bool render_batch(Team team, const Batch *batch) PER_ISA(render_batch);
