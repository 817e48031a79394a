/* The base pass and every add pass, fused over one batch of fragments. */
#pragma once

#include "materials/models.h"

/* Fills the fragments' `color`, premultiplied by `opacity` if the material is blended. */
void forward_shade(Shading *s) PER_ISA(forward_shade);

/* The same, for any material but a Unity shader. */
void forward_shade_surface(Shading *s) PER_ISA(forward_shade_surface);

/* The step of that which fills `diffuse` and `occlusion`. */
void forward_gather_indirect(Shading *s) PER_ISA(forward_gather_indirect);
