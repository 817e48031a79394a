#include "cuda/passes.h"

#include "cuda/layers.h"
#include "cuda/mirror.h"
#include "cuda/programs.h"
#include "cuda/screens.h"
#include "cuda/shadows.h"
#include "materials/variants.h"

enum { OBJECTS_PER_JOB = 256 };

/* One pass over the frames from `first` to `end`. */
typedef struct {
    Piece *piece;
    const Output *output;
    char *pixels; /* of the piece's first frame */
    size_t step;
    float *sums;
    int group;
    GrabRange grabs;
    size_t first, end;
    Teams teams;
    Writer *writers;
    PixelJob job;
    bool has_layers;
    Layering layering;
} Pass;

static size_t pixel_count(const Piece *piece) {
    return (size_t)piece->pictures->view.size[0] * piece->pictures->view.size[1];
}

static uint32_t object_features(const Object *object, const ObjectLighting *plan) {
    const Material *material = object->material;
    const bool has_textures =
        plan->needs & NEED_DERIVATIVES || object->mesh->attributes[ATTRIBUTE_COLOR];
    return (material->model == MODEL_PHONG ? FEATURE_PHONG : 0) |
           (material->model == MODEL_STANDARD ? FEATURE_STANDARD : 0) |
           (material_is_blended(material) ? FEATURE_BLENDING : 0) |
           (mesh_has_strokes(object->mesh) ? FEATURE_STROKES : 0) |
           (has_textures ? FEATURE_TEXTURES : 0) | (plan->demoted ? FEATURE_DEMOTED_LIGHTS : 0) |
           program_features(material, plan);
}

static uint32_t frame_features(const GpuFrame *frame, const Picture *picture) {
    const Scene *scene = frame->scene;
    const IndirectSources *sources = &scene->indirect;
    const bool has_cubes =
        sources->ambient.cube || sources->skybox.cube || sources->reflection_probe_count;
    uint32_t features = (picture->features & FEATURE_MULTISAMPLING) |
                        (has_cubes ? FEATURE_ENVIRONMENTS : 0) |
                        (scene->cookie_count ? FEATURE_TEXTURES : 0) |
                        (frame->shadows.count ? FEATURE_SHADOWS : 0) |
                        (scene->camera.orthographic ? FEATURE_ORTHOGRAPHIC : 0);
    for (uint32_t k = 0; k < scene->light_count; k++)
        features |= scene->lights[k].type == LIGHT_SPOT ? FEATURE_SPOT_LIGHTS : 0;
    return features;
}

static void plan_frames(void *context, size_t begin, size_t end, int worker) {
    const Pass *pass = context;
    const Piece *piece = pass->piece;
    for (size_t k = pass->first + begin; k < pass->first + end; k++) {
        GpuFrame *frame = &piece->frames[k];
        const bool is_planned =
            takes_part(frame, pass->group) &&
            lighting_plan(&frame->lighting, piece->pictures[k].draws, pass->output->selection,
                          pass->group, pass->teams.inner, &piece->arenas[worker].for_pass) &&
            (!output_is_shaded(pass->output) ||
             choose_variants(&frame->lighting, piece->pictures[k].draws, pass->teams.inner,
                             &piece->arenas[worker].for_pass));
        frame->features = frame->layer_features =
            is_planned ? frame_features(frame, &piece->pictures[k]) : 0;
    }
}

typedef struct {
    GpuFrame *frame;
    const Picture *picture;
    Writer *writers;
    const FramePass *mirrored;
    const StagedScene *staged; /* or NULL */
} ObjectList;

static void write_objects(void *context, size_t begin, size_t end, int worker) {
    const ObjectList *list = context;
    const Objects *objects = list->picture->objects;
    Writer *writer = &list->writers[worker];
    uint32_t features = 0, layer_features = 0;
    for (size_t k = begin; k < end; k++) {
        const uint32_t index = list->picture->drawn[k];
        const Object *object = &objects->items[index];
        DrawnObject drawn = {mirror_plan(writer, &list->frame->lighting.objects[index], object),
                             mirror_object(writer, object),
                             mirror_mesh(writer, object->mesh, ATTRIBUTE_COUNT),
                             mirror_material(writer, object->material),
                             .index = list->staged ? list->staged->sources[index] : index};
        const uint32_t own = object_features(object, &list->frame->lighting.objects[index]);
        features |= object_surfaces(object) & SURFACES_VISIBLE ? own : 0;
        layer_features |= object_surfaces(object) & SURFACES_LAYERED ? own : 0;
        map_to_eye(&list->picture->viewpoint, &object->world_from_object, drawn.eye_from_object);
        write_at(writer, list->mirrored->objects + k, &drawn, sizeof drawn);
        write_at(writer, list->mirrored->first_triangles + k, &objects->first_triangle[index],
                 sizeof(int32_t));
    }
    list->frame->features |= features;
    list->frame->layer_features |= layer_features;
}

static FramePass mirror_frame(const Pass *pass, size_t index, Writer *writer) {
    GpuFrame *frame = &pass->piece->frames[index];
    const Picture *picture = &pass->piece->pictures[index];
    FramePass mirrored = {
        .lighting = mirror_lighting(writer, &frame->lighting),
        .visible = picture->samples,
        .samples = picture->view.samples,
        .object_count = picture->draw_count,
        .objects = reserve(writer, sizeof(DrawnObject) * picture->draw_count),
        .first_triangles = reserve(writer, sizeof(int32_t) * picture->draw_count),
        .encoding = scene_encoding(frame->scene),
        .pixels = pass->pixels + index * pass->step,
        .sum = frame->groups.last ? pass->sums + 3 * index * pixel_count(pass->piece) : NULL,
        .depth = mirror_depth_screen(writer, picture),
        .is_first = pass->group == 0,
        .is_last = pass->group == frame->groups.last,
    };
    memcpy(mirrored.sample_offsets, picture->view.sample_offsets, sizeof mirrored.sample_offsets);
    ObjectList list = {frame, picture, writer, &mirrored,
                       pass->piece->staged ? &pass->piece->staged[index] : NULL};
    parallel_ranges(pass->teams.inner, picture->draw_count, OBJECTS_PER_JOB, write_objects, &list);
    return mirrored;
}

static void write_frames(void *context, size_t begin, size_t end, int worker) {
    const Pass *pass = context;
    Writer *writer = &pass->writers[worker];
    for (size_t k = begin; k < end; k++) {
        FramePass mirrored = takes_part(&pass->piece->frames[pass->first + k], pass->group)
                                 ? mirror_frame(pass, pass->first + k, writer)
                                 : (FramePass){0};
        if (pass->has_layers)
            layering_write(&pass->layering, pass->first + k, writer, &mirrored);
        write_at(writer, pass->job.frames + k, &mirrored, sizeof mirrored);
    }
}

static bool for_each_frame(Pass *pass, RangeJob *job) {
    const size_t count = pass->end - pass->first;
    return parallel_ranges(pass->teams.outer, count, grain_for(pass->teams.outer, count), job,
                           pass);
}

static void write_job(Writer *writers, void *context) {
    Pass *pass = context;
    pass->writers = writers;
    pass->job.frames = reserve(writers, sizeof(FramePass) * (pass->end - pass->first));
    for_each_frame(pass, write_frames);
    if (pass->has_layers)
        rasterizing_write(writers, &pass->layering.listing);
}

/* It may leave the last frames to another pass. */
static bool begin_layers(Pass *pass) {
    pass->has_layers = false;
    for (size_t k = pass->first; k < pass->end; k++)
        pass->has_layers |= pass->piece->pictures[k].layer_count > 0;
    if (!pass->has_layers)
        return true;
    const bool is_begun = layering_begin(&pass->layering, pass->piece, pass->first, pass->end,
                                         output_is_shaded(pass->output), pass->grabs);
    pass->end = pass->first + pass->layering.listing.count;
    return is_begun;
}

static bool launch_pass(Pass *pass) {
    enum { LABEL_FEATURES = FEATURE_TEXTURES | FEATURE_ORTHOGRAPHIC | FEATURE_STROKES };
    const Piece *piece = pass->piece;
    const bool is_shaded = output_is_shaded(pass->output);
    uint32_t features = 0, layer_features = 0;
    for (size_t k = pass->first; k < pass->end; k++) {
        features |= piece->frames[k].features;
        layer_features |= piece->frames[k].layer_features;
    }
    if (!is_shaded) {
        features &= LABEL_FEATURES;
        layer_features &= LABEL_FEATURES | FEATURE_BLENDING | FEATURE_ALPHA_PROGRAMS;
    }
    if (pass->has_layers)
        return layering_draw(&pass->layering, &pass->job, features, layer_features);
    const uint32_t size[3] = {pass->job.width, pass->job.height,
                              (uint32_t)(pass->end - pass->first)};
    return launch_on_pixels(piece->gpu, is_shaded ? KERNEL_SHADE_PIXELS : KERNEL_DESCRIBE_PIXELS,
                            features, size, &pass->job);
}

static bool run_pass(Pass *pass) {
    Piece *piece = pass->piece;
    reset_pass_arenas(piece);
    if (!begin_layers(pass))
        return false;
    pass->teams = teams_for(piece->team, pass->end - pass->first);
    return for_each_frame(pass, plan_frames) &&
           upload(piece->gpu, piece->team, &piece->arenas->for_pass, write_job, pass) &&
           launch_pass(pass);
}

/* Returns the last group that any frame needs a pass for. */
static int choose_groups(const Piece *piece, Selection selection) {
    int last = 0;
    for (GpuFrame *frame = piece->frames; frame < piece->frames + piece->count; frame++) {
        frame->groups = shadow_group_passes(&frame->shadows, &frame->lighting, selection);
        last = MAX(last, frame->groups.last);
    }
    return last;
}

static bool has_any_part(const Piece *piece, int group) {
    for (size_t k = 0; k < piece->count; k++)
        if (takes_part(&piece->frames[k], group))
            return true;
    return false;
}

static bool run_groups(void *context, const Output *output, GrabRange grabs) {
    Pass *pass = context;
    pass->output = output;
    pass->grabs = grabs;
    Piece *piece = pass->piece;
    const Selection selection = output->selection;
    const int last = choose_groups(piece, selection);
    const size_t sum_bytes = sizeof(float[3]) * pixel_count(piece) * piece->count;
    if (last > 0 && !(pass->sums = (float *)gpu_scratch(piece->gpu, SCRATCH_SUMS, sum_bytes)))
        return false;
    for (pass->group = 0; pass->group <= last; pass->group++) {
        const size_t end = has_any_part(piece, pass->group) ? piece->count : 0;
        for (pass->first = 0; pass->first < end; pass->first = pass->end)
            if (!(pass->end = draw_shadow_group(piece, pass->first, selection, pass->group)) ||
                !run_pass(pass))
                return false;
    }
    return true;
}

static bool run_passes(Pass *pass) {
    Piece *piece = pass->piece;
    Grabber grabber = {run_groups, pass, .kept = piece->kept_grabs};
    for (size_t k = 0; k < piece->count; k++) {
        const uint32_t grab_count = piece->layers[k].schedule.grabs.count;
        grabber.grab_count = MAX(grabber.grab_count, grab_count);
        grabber.has_shadow_groups |= grab_count && piece->frames[k].shadows.group_count > 1;
    }
    const bool done = draw_with_grabs(&grabber, pass->output);
    piece->kept_grabs = grabber.kept;
    return done;
}

bool fill_output(Piece *piece, const Output *output) {
    Gpu *gpu = piece->gpu;
    const int *size = piece->pictures->view.size;
    Pass pass = {piece, output, output->pixels + piece->first * output->scene_step,
                 output->scene_step,
                 .job = {gpu->is_cancelled, NULL, (uint32_t)size[0], (uint32_t)size[1], *output}};
    if (output->is_on_device)
        return run_passes(&pass);
    char *destination = pass.pixels;
    pass.step = pixel_count(piece) * output->channels * (output->is_uint8 ? 1 : sizeof(float));
    return (pass.pixels = gpu_images(gpu, piece->count, pass.step)) && run_passes(&pass) &&
           gpu_download(gpu, destination, output->scene_step, piece->count, pass.step);
}
