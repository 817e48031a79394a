/* The built-in variables for the light that is not per-pixel. */
#include "materials/uniforms.h"

/* Recovers the three colours of a gradient from its harmonics. Other skies get the nearest. */
static void set_ambient_colors(Uniforms *u, const Scene *scene) {
    const float (*sh)[3] = scene->indirect.ambient_sh;
    UNROLLED for (int c = 0; c < 3; c++) {
        float equator = scene->ambient[c], poles = equator, tilt = 0;
        if (scene->indirect.has_ambient_sh) {
            equator = sh[0][c] + 6.4f * sh[6][c];
            poles = equator - 19.2f * sh[6][c];
            tilt = 1.83711731f * sh[1][c];
        }
        u->ambient_sky[c] = MAX(poles + tilt, 0);
        u->ambient_equator[c] = MAX(equator, 0);
        u->ambient_ground[c] = MAX(poles - tilt, 0);
        u->half_ambient[c] = u->ambient_sky[c] / 2;
    }
    u->ambient_sky[3] = u->ambient_equator[3] = u->ambient_ground[3] = u->half_ambient[3] = 1;
}

static void set_vertex_lights(Uniforms *u, const DemotedLights *lights, const double eye[3]) {
    UNROLLED for (size_t k = 0; k < VERTEX_LIGHTS; k++) {
        if (k >= (size_t)lights->vertex_count)
            continue;
        const VertexLight *light = &lights->vertex[k];
        u->vertex_light_x[k] = (float)(light->position[0] + eye[0]);
        u->vertex_light_y[k] = (float)(light->position[1] + eye[1]);
        u->vertex_light_z[k] = (float)-(light->position[2] + eye[2]);
        u->vertex_light_falloff[k] = 25 * light->inverse_range * light->inverse_range;
        set4(u->vertex_light_colors + 4 * k, light->color[0], light->color[1], light->color[2], 1);
    }
}

/* Packs them as Unity does. The terms that are odd in z change sign. */
static void add_harmonics(Uniforms *u, const float sh[SH_COUNT][3]) {
    UNROLLED for (int c = 0; c < 3; c++) {
        const float linear[4] = {sh[3][c], sh[1][c], -sh[2][c], sh[0][c] - sh[6][c]};
        const float quadratic[4] = {sh[4][c], -sh[5][c], 3 * sh[6][c], -sh[7][c]};
        UNROLLED for (int k = 0; k < 4; k++) {
            u->sh_linear[4 * c + k] += linear[k];
            u->sh_quadratic[4 * c + k] += quadratic[k];
        }
        u->sh_last[c] += sh[8][c];
    }
}

void uniforms_set_ambient(Uniforms *u, const Lighting *lighting, const Indirect *indirect,
                          const DemotedLights *vertex, const DemotedLights *sh) {
    memset((float *)u + FIRST_AMBIENT_UNIFORM, 0,
           sizeof(float) * (FIRST_LIGHT_UNIFORM - FIRST_AMBIENT_UNIFORM));
    if (indirect) {
        set_ambient_colors(u, lighting->scene);
        add_harmonics(u, indirect->sh);
    }
    if (vertex)
        set_vertex_lights(u, vertex, lighting->viewpoint.eye);
    if (sh && sh->has_sh)
        add_harmonics(u, sh->sh);
}
