/* Runs a Unity shader's passes over a batch of fragments, as choose_variants has planned. */
#pragma once

#include "materials/models.h"
#include "materials/variants.h"

/* For the ordered path: runs the material's own pass. Fills `color`, `opacity` and `kept`, which is
 * 0 where the pass discards. For an add pass, `light` is below shader_add_light_count, or EVERY for
 * their sum. With `is_whole`, a base pass ignores the selection. */
void shader_shade_pass(Shading *s, int light, bool is_whole, vfloat *kept)
    PER_ISA(shader_shade_pass);
