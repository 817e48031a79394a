#include "shade/reflections.h"

bool sample_reflections(const Scene *scene, const Fragments *f, const vfloat3 *to_eye,
                        const vfloat *roughness, vfloat3 *out) {
    (void)to_eye, (void)roughness;
    if (scene->ambient[0] == 0 && scene->ambient[1] == 0 && scene->ambient[2] == 0)
        return false;
    fill3(f, out, splat3(scene->ambient));
    return true;
}
