/* Reads the fields of Scene._packed. */
#include "binding/binding.h"

#include <math.h>

static int read_fog(PyObject *pairs, void *fog) {
    static const Field FIELDS[] = {
        FIELD("mode", read_fog_mode, Fog, mode),    FIELD("color", read_vector, Fog, color),
        FIELD("density", read_float, Fog, density), FIELD("start", read_float, Fog, start),
        FIELD("end", read_float, Fog, end),
    };
    return pairs == Py_None || read_fields(pairs, FIELDS, COUNT_OF(FIELDS), fog);
}

static int read_objects(PyObject *handle, void *objects) {
    return (*(const Objects **)objects = handle_pointer(handle, OBJECTS_HANDLE)) != NULL;
}

static int read_light_count(PyObject *value, void *count) {
    *(uint32_t *)count = MAX_LIGHTS;
    return value == Py_None || read_int(value, count);
}

static bool read_cookies(PyObject *packed, Scene *scene, Arena *arena) {
    if (!check_tuple("cookies", packed))
        return false;
    Sampler *cookies = allocate_or_raise(arena, sizeof *cookies * PyTuple_Size(packed));
    scene->cookies = cookies;
    scene->cookie_count = (uint32_t)PyTuple_Size(packed);
    for (Py_ssize_t k = 0; cookies && k < PyTuple_Size(packed); k++)
        if (!check_tuple("a cookie", PyTuple_GetItem(packed, k)) ||
            !read_sampler(PyTuple_GetItem(packed, k), &cookies[k]))
            return false;
    return cookies;
}

static bool check_image(const Camera *camera) {
    bool is_valid = 0 < camera->width && camera->width <= MAX_IMAGE_SIZE && 0 < camera->height &&
                    camera->height <= MAX_IMAGE_SIZE && 0 < camera->samples &&
                    camera->samples <= MAX_SAMPLES && bit_count((uint32_t)camera->samples) == 1;
    if (!is_valid)
        PyErr_Format(PyExc_ValueError, "cannot draw %d by %d pixels of %d samples", camera->width,
                     camera->height, camera->samples);
    return is_valid;
}

static int read_time(PyObject *value, void *seconds) {
    const double time = *(double *)seconds = PyFloat_AsDouble(value);
    if (!PyErr_Occurred() && !(fabs(time) <= 1e30))
        PyErr_Format(PyExc_ValueError, "time must be finite, got %R", value);
    return !PyErr_Occurred();
}

/* The fields that take memory are read last. */
typedef struct {
    Scene scene;
    PyObject *lights, *cookies, *indirect;
} Reading;

static const Field FIELDS[] = {
    FIELD("objects", read_objects, Reading, scene.objects),
    FIELD("lights", read_object, Reading, lights),
    FIELD("camera", read_camera, Reading, scene.camera),
    FIELD("width", read_int, Reading, scene.camera.width),
    FIELD("height", read_int, Reading, scene.camera.height),
    FIELD("samples", read_int, Reading, scene.camera.samples),
    FIELD("pixel_light_count", read_light_count, Reading, scene.pixel_light_count),
    FIELD("blend_lights", read_flag, Reading, scene.blend_lights),
    FIELD("gamma", read_flag, Reading, scene.gamma),
    FIELD("ambient", read_vector, Reading, scene.ambient),
    FIELD("background", read_vector, Reading, scene.background),
    FIELD("fog", read_fog, Reading, scene.fog),
    FIELD("exposure", read_float, Reading, scene.exposure),
    FIELD("tone_mapping", read_tone_mapping, Reading, scene.tone_mapping),
    FIELD("time", read_time, Reading, scene.time),
    FIELD("cookies", read_object, Reading, cookies),
    FIELD("indirect", read_object, Reading, indirect),
};

bool read_scene(PyObject *pairs, Scene *scene, Arena *arena) {
    Reading reading = {.lights = Py_None, .cookies = Py_None, .indirect = Py_None};
    if (!read_fields(pairs, FIELDS, COUNT_OF(FIELDS), &reading))
        return false;
    *scene = reading.scene;
    if (!scene->objects)
        PyErr_SetString(PyExc_TypeError, "a scene needs objects");
    else
        scene_finish(scene);
    return scene->objects && check_image(&scene->camera) &&
           read_cookies(reading.cookies, scene, arena) &&
           read_indirect(reading.indirect, &scene->indirect, arena) &&
           read_lights(reading.lights, scene, arena);
}
