#include "lights/reflections.h"

#include "lights/sh.h"
#include "shade/environment.h"

static vfloat distance_to_wall(vfloat from, vfloat direction, vfloat low, vfloat high) {
    vfloat gap = choose(less(splat(0), direction), high - from, from - low);
    return gap / vmax(vabs(direction), splat(1e-12f));
}

/* Bends each ray toward where it leaves the probe's box, as seen from the probe. One from outside
 * starts at the nearest point of the box. Lagarde and Zanuttini 2012, "Local Image-based Lighting
 * with Parallax-corrected Cubemaps". */
static void project_onto_box(const ReflectionProbe *probe, const Fragments *f, vfloat3 *rays) {
    float eye[3], box[2][3];
    for (int axis = 0; axis < 3; axis++) {
        eye[axis] = (float)(f->viewpoint->eye[axis] - probe->position[axis]);
        box[0][axis] = (float)(probe->low[axis] - probe->position[axis]);
        box[1][axis] = (float)(probe->high[axis] - probe->position[axis]);
    }
    const vfloat3 low = splat3(box[0]), high = splat3(box[1]);
    EACH_VECTOR (v, f) {
        vfloat3 from = min3(max3(add3(f->position[v], splat3(eye)), low), high), ray = rays[v];
        vfloat distance = vmin(distance_to_wall(from.x, ray.x, low.x, high.x),
                               vmin(distance_to_wall(from.y, ray.y, low.y, high.y),
                                    distance_to_wall(from.z, ray.z, low.z, high.z)));
        rays[v] = mad3(ray, distance, from);
    }
}

static void sample_probe(const ReflectionProbe *probe, const Fragments *origins,
                         const vfloat *roughness, int count, vfloat3 *rays) {
    if (probe->box_projection && origins)
        project_onto_box(probe, origins, rays);
    environment_look_up(&probe->environment, roughness, count, rays);
}

void reflections_along(const Scene *scene, const ProbeBlend *probes, const Fragments *origins,
                       const vfloat *roughness, int count, vfloat3 *rays) {
    const IndirectSources *sources = &scene->indirect;
    if (USES(FEATURE_ENVIRONMENTS) && probes->first) {
        vfloat3 second[BATCH_VECTORS];
        for (int v = 0; probes->second && v < count; v++)
            second[v] = rays[v];
        sample_probe(probes->first, origins, roughness, count, rays);
        if (probes->second) {
            sample_probe(probes->second, origins, roughness, count, second);
            for (int v = 0; v < count; v++)
                rays[v] = mix3(second[v], rays[v], splat(probes->first_weight));
        }
    } else if (USES(FEATURE_ENVIRONMENTS) && sources->ambient.cube) {
        environment_look_up(&sources->ambient, roughness, count, rays);
    } else {
        for (int v = 0; v < count; v++)
            rays[v] = sources->has_ambient_sh
                          ? positive_part3(sh_evaluate(sources->ambient_sh, rays[v]))
                          : splat3(scene->ambient);
    }
}
