/* What the files of the binding share. They alone include Python's and NumPy's headers.
 *
 * The Python package has checked users' arguments by the time they get here, but these functions
 * still trust nothing: no input may crash the process. Those that return NULL, 0 or false have
 * set a Python exception, except those named convert_*, which run without the GIL. */
#pragma once

#define Py_LIMITED_API 0x030E0000
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL lightpass_array_api
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <stdlib.h>
#include <string.h>

#include "frame/kernels.h"
#include "platform/compiler.h"
#include "scene/program.h"
#include "scene/smoothing.h"

/* dispatch.c */
extern const Kernels *kernels;
bool choose_kernels(void);
PyObject *py_info(PyObject *module, PyObject *unused);

/* call.c: runs `work` without the GIL, on at most `threads` threads or, if 0, on every core.
 * Raises MemoryError, or what a signal handler raised, if the task stops. */
bool call_core(int threads, void (*work)(Team team, void *context), void *context);
/* For such work, on its own thread: takes the GIL back for `step`, whose failure stops the task. */
bool call_python(Task *task, bool (*step)(void *context), void *context);
int default_threads(void);
PyObject *py_swap_default_threads(PyObject *module, PyObject *args);

/* values.c: handles are capsules, which also keep `owners` alive. On failure `pointer` is the
 * caller's to free. */
PyObject *handle_create(void *pointer, const char *kind, PyCapsule_Destructor destructor,
                        PyObject *owners);
/* Returns the pointer, and lets go of the owners. For destructors. */
void *handle_release(PyObject *handle);
/* The destructor of what memory_free frees. */
void handle_free(PyObject *handle);
void *handle_pointer(PyObject *handle, const char *kind);
/* Fits "O&" in a format. */
typedef int Converter(PyObject *value, void *out);
Converter read_flag, read_int, read_float, read_affine;
Converter read_vector; /* three floats */
Converter read_point;  /* three doubles */
Converter read_object; /* a borrowed PyObject * */
typedef double Matrix[4][4];
bool convert_affine(const void *matrix, Affine *affine);
bool refuse_affine(void);
bool check_tuple(const char *name, PyObject *value);
bool check_choice(const char *name, int value, int count);
/* The data of a packed array of a NumPy type, counted in rows of `row_size` bytes. */
void *array_rows(PyObject *value, int type, size_t row_size, size_t *count);
static inline void *array_data(PyObject *array) { return PyArray_DATA((PyArrayObject *)array); }
/* New arrays of two dimensions. `data` may be NULL if there are no rows. */
PyObject *new_rows(size_t count, size_t width, int type);
PyObject *copied_rows(const void *data, size_t count, size_t width, int type);
PyObject *box_to_python(const Box *box);
/* From `arena`, raising MemoryError on failure. */
void *allocate_or_raise(Arena *arena, size_t size);

/* fields.c: reads a tuple of (name, value) pairs into a struct. A field that is not given keeps
 * its value. What the struct borrows lasts as long as the tuple. */
typedef struct {
    const char *name;
    Converter *read;
    size_t offset;
} Field;
#define FIELD(name, read, Struct, member) {name, read, offsetof(Struct, member)}
bool read_fields(PyObject *pairs, const Field *fields, size_t count, void *out);

/* enums.c: from words to the core's enums. */
Converter read_model, read_blend_mode, read_highlight, read_fog_mode, read_tone_mapping,
    read_filter, read_wrap, read_topology;
PyObject *py_enums(PyObject *module, PyObject *unused);

/* mesh.c */
#define MESH_HANDLE "lightpass.mesh"
PyObject *py_mesh(PyObject *module, PyObject *args);
PyObject *py_mesh_bounds(PyObject *module, PyObject *handle);

/* smoothing.c */
PyObject *py_crease_normals(PyObject *module, PyObject *args);
PyObject *py_shared_normals(PyObject *module, PyObject *args);
PyObject *py_shared_tangents(PyObject *module, PyObject *args);
PyObject *py_follow_normals(PyObject *module, PyObject *args);
const RestingVertex *view_resting_vertices(PyObject *bytes, const Mesh *mesh);

/* texture.c */
#define TEXTURE_HANDLE "lightpass.texture"
PyObject *py_texture(PyObject *module, PyObject *args);
Converter read_sampler; /* None gives one with no texture */

/* material.c */
#define MATERIAL_HANDLE "lightpass.material"
PyObject *py_material(PyObject *module, PyObject *pairs);

/* program.c */
PyObject *py_program(PyObject *module, PyObject *args);
PyObject *py_program_names(PyObject *module, PyObject *unused);
bool read_program(PyObject *handle, Role role, const Program **program);
/* Converters from a handle to a pointer. The last two accept None. */
Converter read_lighting_program, read_base_program, read_alpha_program, read_position_program;

/* shader.c */
PyObject *py_shader(PyObject *module, PyObject *args);
Converter read_shader; /* from a handle to a pointer */
/* Compiles the variants that drawing a Batch has found missing. */
bool compile_wanted_variants(void *batch);

/* objects.c */
#define OBJECTS_HANDLE "lightpass.objects"
PyObject *py_objects(PyObject *module, PyObject *args);
PyObject *py_objects_bounds(PyObject *module, PyObject *handle);

/* lights.c */
typedef struct {
    const char *bytes; /* which cannot change */
    size_t set_count, count;
} LightRows;
extern float srgb_levels[256]; /* decoded */
void fill_srgb_levels(void);
bool view_light_rows(PyObject *bytes, size_t set_count, LightRows *rows);
bool check_light_rows(LightRows rows, size_t cookie_count);
/* These need the scene's colour space and cookies. */
bool convert_lights(LightRows rows, size_t set, const Scene *scene, Light *lights);
bool read_lights(PyObject *bytes, Scene *scene, Arena *arena);
PyObject *py_check_lights(PyObject *module, PyObject *args);

/* indirect.c */
PyObject *py_project_environment(PyObject *module, PyObject *image);
PyObject *py_prefilter_environment(PyObject *module, PyObject *image);
PyObject *py_resample_environment(PyObject *module, PyObject *image);
PyObject *py_light_probes(PyObject *module, PyObject *args);
PyObject *py_interpolate_probes(PyObject *module, PyObject *args);
Converter read_panorama; /* which borrows the array's pixels */
Converter read_environment;
bool read_indirect(PyObject *packed, IndirectSources *sources, Arena *arena);

/* bake.c */
PyObject *py_bake_world(PyObject *module, PyObject *args);
PyObject *py_lightmap_sites(PyObject *module, PyObject *args);
PyObject *py_resolve_lightmap(PyObject *module, PyObject *args);
PyObject *py_trace_paths(PyObject *module, PyObject *args);

/* cameras.c */
typedef struct {
    const Matrix *poses;
    const Lens *lenses;
    size_t lens_step; /* 0 if there is one for all */
} CameraRows;
bool view_camera_rows(PyObject *packed, size_t count, CameraRows *rows);
bool convert_camera(const CameraRows *rows, size_t index, Camera *camera);
Converter read_camera;
PyObject *py_project(PyObject *module, PyObject *args);
PyObject *py_unproject(PyObject *module, PyObject *args);

/* scene.c: the scene borrows from `pairs`, whose tuples cannot change. */
bool read_scene(PyObject *pairs, Scene *scene, Arena *arena);

/* frames.c: the frames of a call, which are scenes or variations of one scene. */
typedef struct Variations Variations;
typedef struct {
    size_t count;
    const Scene *scenes;
    Variations *variations; /* or NULL */
} Frames;
bool read_frames(PyObject *scenes, PyObject *variations, Frames *frames, Arena *arena);

/* expansion.c */
/* Is given the scenes of `count` frames from `first` on, without the GIL. They last until it
 * returns, which is with false if the task has stopped. */
typedef bool ChunkJob(Team team, const Scene *scenes, size_t first, size_t count, void *context);
/* Runs the job over all frames in order, in bounded memory. */
bool for_each_chunk(const Frames *frames, ChunkJob *job, void *context, Arena *arena);

/* gpu.c */
PyObject *py_open_gpu(PyObject *module, PyObject *args);
PyObject *py_open_emulator(PyObject *module, PyObject *args);
PyObject *py_set_emulated_memory(PyObject *module, PyObject *argument);
PyObject *py_cuda_needs(PyObject *module, PyObject *unused);
Converter read_gpu; /* None gives NULL */

/* tensor.c */
typedef struct {
    char *data;
    size_t size; /* in bytes */
    int type;    /* NumPy's */
    bool is_packed, is_on_device;
} OutputArray;
bool read_tensor(PyObject *capsule, OutputArray *array);
PyObject *py_describe_tensor(PyObject *module, PyObject *capsule);

/* outputs.c: `gpu` must be set. */
typedef struct {
    Output *items; /* the costs last */
    size_t count, cost_count;
    Gpu *gpu; /* that fills them, or NULL for the CPU */
    struct Transfer *transfers;
} Outputs;
bool read_outputs(PyObject *pairs, const Frames *frames, Outputs *outputs, Arena *arena);
/* Once all frames are drawn, copies any costs that the caller wants on the GPU there. */
bool transfer_costs(Outputs *outputs);

/* vertex_values.c */
PyObject *py_interpolate_vertices(PyObject *module, PyObject *args);

/* encode.c */
PyObject *py_encode(PyObject *module, PyObject *args);

/* render.c */
PyObject *py_render(PyObject *module, PyObject *args);
PyObject *py_frame_bounds(PyObject *module, PyObject *args);
PyObject *py_classify(PyObject *module, PyObject *packed);

/* shadows.c */
PyObject *py_shadow_report(PyObject *module, PyObject *args);
