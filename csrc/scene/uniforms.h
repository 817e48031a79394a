/* The built-in variables that programs read, with Unity's names and meanings.
 *
 * They describe Unity's world, which is ours with z negated, and OpenGL's clip space. Matrices are
 * stored row by row. */
#pragma once

#include <stddef.h>

/* X(field, name in Python, floats) */
#define PROGRAM_UNIFORMS(X)                                                                        \
    /* For the frame: */                                                                           \
    X(view_from_world, "unity_MatrixV", 16)                                                        \
    X(world_from_view, "unity_MatrixInvV", 16)                                                     \
    X(clip_from_world, "unity_MatrixVP", 16)                                                       \
    X(clip_from_view, "glstate_matrix_projection", 16)                                             \
    X(view_from_clip, "unity_CameraInvProjection", 16)                                             \
    X(camera_from_world, "unity_WorldToCamera", 16)                                                \
    X(world_from_camera, "unity_CameraToWorld", 16)                                                \
    X(eye, "_WorldSpaceCameraPos", 3)                                                              \
    X(projection, "_ProjectionParams", 4)                                                          \
    X(screen, "_ScreenParams", 4)                                                                  \
    X(depth_buffer, "_ZBufferParams", 4)                                                           \
    X(orthographic, "unity_OrthoParams", 4)                                                        \
    X(time, "_Time", 4)                                                                            \
    X(sine_time, "_SinTime", 4)                                                                    \
    X(cosine_time, "_CosTime", 4)                                                                  \
    X(fog_color, "unity_FogColor", 4)                                                              \
    X(fog, "unity_FogParams", 4)                                                                   \
    /* For the object: */                                                                          \
    X(world_from_object, "unity_ObjectToWorld", 12)                                                \
    X(object_from_world, "unity_WorldToObject", 12)                                                \
    X(handedness, "unity_WorldTransformParams", 4)                                                 \
    /* For its light that is not per-pixel: */                                                     \
    X(ambient_sky, "unity_AmbientSky", 4)                                                          \
    X(ambient_equator, "unity_AmbientEquator", 4)                                                  \
    X(ambient_ground, "unity_AmbientGround", 4)                                                    \
    X(half_ambient, "glstate_lightmodel_ambient", 4)                                               \
    X(vertex_light_x, "unity_4LightPosX0", 4)                                                      \
    X(vertex_light_y, "unity_4LightPosY0", 4)                                                      \
    X(vertex_light_z, "unity_4LightPosZ0", 4)                                                      \
    X(vertex_light_falloff, "unity_4LightAtten0", 4)                                               \
    X(vertex_light_colors, "unity_LightColor", 16)                                                 \
    X(sh_linear, "unity_SHA", 12) /* red, green and blue */                                        \
    X(sh_quadratic, "unity_SHB", 12)                                                               \
    X(sh_last, "unity_SHC", 4)                                                                     \
    /* For the pass's light: */                                                                    \
    X(light_place, "_WorldSpaceLightPos0", 4)                                                      \
    X(light_color, "_LightColor0", 4)                                                              \
    X(light_from_world, "unity_WorldToLight", 16)                                                  \
    X(light_sphere, "_LightPositionRange", 4)                                                      \
    X(light_type, "lightpass_LightType", 1)

#define UNIFORM_FIELD(field, name, floats) float field[floats];
typedef struct {
    PROGRAM_UNIFORMS(UNIFORM_FIELD)
} Uniforms;

enum {
    FIRST_OBJECT_UNIFORM = offsetof(Uniforms, world_from_object) / sizeof(float),
    FIRST_AMBIENT_UNIFORM = offsetof(Uniforms, ambient_sky) / sizeof(float),
    FIRST_LIGHT_UNIFORM = offsetof(Uniforms, light_place) / sizeof(float),
    LIGHT_COLOR_UNIFORM = offsetof(Uniforms, light_color) / sizeof(float),
    UNIFORM_COUNT = sizeof(Uniforms) / sizeof(float),
};
