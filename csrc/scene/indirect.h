/* A scene's sources of indirect light, other than a flat ambient and the objects' lightmaps. */
#pragma once

#include "scene/cube.h"
#include "scene/light_probes.h"

/* `cube` is NULL where there is no environment. */
typedef struct {
    const Cube *cube;
    float intensity;
    float sine, cosine; /* of its turn about +y */
} Environment;

typedef struct {
    Environment environment;
    double position[3];
    double low[3], high[3]; /* its box */
    int importance;
    bool box_projection;
} ReflectionProbe;

/* Zeroed, it leaves the scene with its flat ambient and background. */
typedef struct {
    bool has_ambient_sh;
    float ambient_sh[9][3];
    Environment ambient, skybox;
    const LightProbes *light_probes; /* or NULL */
    const ReflectionProbe *reflection_probes;
    uint32_t reflection_probe_count;
} IndirectSources;
