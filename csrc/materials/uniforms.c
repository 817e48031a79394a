#include "materials/uniforms.h"

#include <math.h>

#include "platform/exact_math.h"

static const Affine MIRROR_Z = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}}};
static const Affine MIRROR_Y = {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, 1, 0}}};

static void set_affine(float out[16], const Affine *map) {
    affine_to_floats(map, (float (*)[4])out);
    set4(out + 12, 0, 0, 0, 1);
}

typedef struct {
    double m[4][4];
} Projection;

/* As glFrustum or glOrtho would make it, with the camera's skew. */
static Projection projection_of(const Camera *camera) {
    const double near = clip_near_depth(camera), far = camera->clip_far_depth, span = far - near;
    const double per_x = 2.0 / camera->width, per_y = 2.0 / camera->height;
    const double right = (camera->cx + 0.5) * per_x - 1, up = 1 - (camera->cy + 0.5) * per_y;
    const double x = camera->fx * per_x, skew = -camera->skew * per_x, y = camera->fy * per_y;
    if (camera->orthographic)
        return (Projection){{{x, skew, 0, right},
                             {0, y, 0, up},
                             {0, 0, -2 / span, -(far + near) / span},
                             {0, 0, 0, 1}}};
    return (Projection){{{x, skew, -right, 0},
                         {0, y, -up, 0},
                         {0, 0, -(far + near) / span, -2 * far * near / span},
                         {0, 0, -1, 0}}};
}

/* Solves for each column: z and w from the last two rows, and then y and x. */
static void set_inverse_projection(float out[16], const Projection *projection) {
    const double (*p)[4] = projection->m;
    const double determinant = p[2][2] * p[3][3] - p[2][3] * p[3][2];
    for (int k = 0; k < 4; k++) {
        const double z = (p[3][3] * (k == 2) - p[2][3] * (k == 3)) / determinant;
        const double w = (p[2][2] * (k == 3) - p[3][2] * (k == 2)) / determinant;
        const double y = ((k == 1) - p[1][2] * z - p[1][3] * w) / p[1][1];
        out[k] = (float)(((k == 0) - p[0][1] * y - p[0][2] * z - p[0][3] * w) / p[0][0]);
        out[4 + k] = (float)y, out[8 + k] = (float)z, out[12 + k] = (float)w;
    }
}

static void set_matrices(Uniforms *u, const Camera *camera) {
    const Affine upright = affine_product(&MIRROR_Y, &camera->view_from_world);
    const Affine camera_from_world = affine_product(&upright, &MIRROR_Z);
    const Affine view_from_world = affine_product(&MIRROR_Z, &camera_from_world);
    const Affine world_from_camera = affine_inverse(&camera_from_world),
                 world_from_view = affine_inverse(&view_from_world);
    set_affine(u->view_from_world, &view_from_world);
    set_affine(u->world_from_view, &world_from_view);
    set_affine(u->camera_from_world, &camera_from_world);
    set_affine(u->world_from_camera, &world_from_camera);
    for (int axis = 0; axis < 3; axis++)
        u->eye[axis] = (float)world_from_view.m[axis][3];

    const Projection projection = projection_of(camera);
    set_inverse_projection(u->view_from_clip, &projection);
    for (int k = 0; k < 16; k++) {
        const double *row = projection.m[k / 4];
        double sum = k % 4 == 3 ? row[3] : 0;
        for (int axis = 0; axis < 3; axis++)
            sum += row[axis] * view_from_world.m[axis][k % 4];
        u->clip_from_view[k] = (float)row[k % 4];
        u->clip_from_world[k] = (float)sum;
    }
}

static void set_time(Uniforms *u, double time) {
    set4(u->time, time / 20, time, time * 2, time * 3);
    for (int k = 0; k < 4; k++) {
        double sine, cosine;
        sin_cos_degrees(time / (8 >> k) * 57.29577951308232, &sine, &cosine);
        u->sine_time[k] = (float)sine;
        u->cosine_time[k] = (float)cosine;
    }
}

void uniforms_set_frame(Uniforms *u, const Scene *scene) {
    const Camera *camera = &scene->camera;
    const double near = clip_near_depth(camera), far = camera->clip_far_depth, ratio = far / near;
    const double width = camera->width, height = camera->height;
    set_matrices(u, camera);
    set_time(u, scene->time);
    set4(u->projection, 1, near, far, 1 / far);
    set4(u->screen, width, height, 1 + 1 / width, 1 + 1 / height);
    set4(u->depth_buffer, 1 - ratio, ratio, (1 - ratio) / far, ratio / far);
    set4(u->orthographic, width / 2 / camera->fx, height / 2 / camera->fy, 0, camera->orthographic);

    const Fog *fog = &scene->fog;
    const double ln_2 = 0.6931471805599453,
                 span = fog->mode == FOG_LINEAR ? fog->end - fog->start : 1;
    set4(u->fog_color, fog->color[0], fog->color[1], fog->color[2], 1);
    set4(u->fog, fog->density / sqrt(ln_2), fog->density / ln_2, -1 / span, fog->end / span);
}

void uniforms_set_object(Uniforms *u, const Object *object) {
    Affine map = object->world_from_object;
    for (int row = 0; row < 3; row++)
        map.m[row][3] -= dot_product(map.m[row], object->mesh_origin);
    for (int k = 0; k < 4; k++)
        map.m[2][k] = -map.m[2][k];
    for (int k = 0; k < 3; k++)
        map.m[k][2] = -map.m[k][2];
    const Affine inverse = affine_inverse(&map);
    affine_to_floats(&map, (float (*)[4])u->world_from_object);
    affine_to_floats(&inverse, (float (*)[4])u->object_from_world);
    set4(u->handedness, 0, 0, 0, object->is_mirrored ? -1 : 1);
}

INLINE void set_light_axis(float row[4], const Light *light, const float axis[3], float scale) {
    const double *at = light->position;
    const double along = axis[0] * at[0] + axis[1] * at[1] + axis[2] * at[2];
    set4(row, axis[0] * scale, axis[1] * scale, -axis[2] * scale, -along * scale);
}

/* Into the unit ball of a point light, the pyramid of a spot, or the tiles of a cookie. */
static void set_light_matrix(float m[16], const Light *light, float inverse_range) {
    static const float UNTURNED[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, -1}};
    const bool is_turned = light->type != LIGHT_POINT || light->cookie >= 0;
    const float scale = light->type == LIGHT_DIRECTIONAL ? 1 / light->cookie_size : inverse_range;
    set_light_axis(m, light, is_turned ? light->right : UNTURNED[0], scale);
    set_light_axis(m + 4, light, is_turned ? light->up : UNTURNED[1], scale);
    set_light_axis(m + 8, light, is_turned ? light->forward : UNTURNED[2], scale);
    set4(m + 12, 0, 0, 0, 1);
    if (light->type == LIGHT_SPOT)
        set_light_axis(m + 12, light, light->forward, 2 * light->cone_tangent * scale);
    if (light->type == LIGHT_DIRECTIONAL)
        m[3] += 0.5f, m[7] += 0.5f;
}

void uniforms_set_light(Uniforms *u, const Light *light, float share) {
    /* It is black, but shaders still normalise its direction. */
    static const Light NO_MAIN_LIGHT = {.forward = {0, 0, 1},
                                        .right = {-1, 0, 0},
                                        .up = {0, 1, 0},
                                        .range = INFINITY,
                                        .cookie_size = 1};
    light = light ? light : &NO_MAIN_LIGHT;
    const double *at = light->position;
    const float *way = light->forward, *color = light->color;
    /* Shaders divide by this, and then by the quotient. */
    const float inverse_range = MAX(1 / light->range, 0x1p-60f);
    if (light->type == LIGHT_DIRECTIONAL)
        set4(u->light_place, -way[0], -way[1], way[2], 0);
    else
        set4(u->light_place, at[0], at[1], -at[2], 1);
    set4(u->light_color, color[0] * share, color[1] * share, color[2] * share,
         light->intensity * share);
    set4(u->light_sphere, at[0], at[1], -at[2], inverse_range);
    set_light_matrix(u->light_from_world, light, inverse_range);
    u->light_type[0] = (float)light->type;
}
