#include "cuda/layers.h"

#include "cuda/residents.h"
#include "cuda/screens.h"

/* The lists may take this many bytes for each sample that a piece can have. */
enum { LIST_BYTES_PER_SAMPLE = 16 };
/* Fragments are counted up to this many times what fits, to learn how finely to cut the image. */
enum { MOST_OVERFLOW = 8 };

/* All that is cleared before a listing. */
typedef struct ListHeads {
    QueueCounts queue;
    uint64_t count;
    uint32_t heads[];
} ListHeads;

bool plan_layers(Picture *layers, const Picture *picture, const Scene *scene, Task *task,
                 Arena *arena) {
    const uint32_t count = picture->layer_count;
    *layers = (Picture){scene,
                        picture->objects,
                        picture->view,
                        picture->viewpoint,
                        .draws = picture->draws,
                        .features = FEATURE_LAYERS |
                                    (picture->features & (FEATURE_MULTISAMPLING | FEATURE_STROKES)),
                        .is_layers = true};
    if (count == 0)
        return true;
    if (!(layers->drawn = task_allocate(task, arena, sizeof(uint32_t[2]) * count)))
        return false;
    layers->first_faces = layers->drawn + count;
    for (const uint32_t *k = picture->drawn; k < picture->drawn + picture->draw_count; k++) {
        const Object *object = &picture->objects->items[*k];
        if (draw_is_blended(&picture->draws[*k]))
            picture_add(layers, *k, !is_grab(object));
        layers->features |= object->is_ordered ? FEATURE_ORDERED : 0;
    }
    return !scene->objects->needs_staging ||
           schedule_turns(&layers->schedule, scene, picture->draws, task, arena);
}

static size_t grab_floats(const Layering *work) {
    const int *size = work->piece->pictures->view.size;
    return screen_floats(size[0], size[1]);
}

static bool make_canvas(Layering *work, size_t samples) {
    const Picture *pictures = work->listing.pictures;
    const size_t pixels =
        (size_t)pictures->view.size[0] * pictures->view.size[1] * work->listing.count;
    const size_t canvas_bytes = sizeof(CanvasSample) * samples,
                 head_bytes = sizeof(ListHeads) + sizeof(uint32_t) * pixels,
                 state_bytes = work->most_grabs ? sizeof(CanvasState) * samples : 0;
    char *memory = gpu_scratch(work->piece->gpu, SCRATCH_CANVAS, canvas_bytes + state_bytes);
    work->canvas = (CanvasSample *)memory;
    work->states = memory ? (CanvasState *)(memory + canvas_bytes) : NULL;
    return memory && (work->heads = (ListHeads *)gpu_scratch(work->piece->gpu, SCRATCH_LIST_HEADS,
                                                             head_bytes));
}

/* For the whole piece, since kept grabs outlast a pass, which may have only some of its frames. */
static bool make_grabs(Layering *work) {
    const Piece *piece = work->piece;
    for (const Picture *layers = piece->layers; layers < piece->layers + piece->count; layers++) {
        const GrabList *grabs = &layers->schedule.grabs;
        work->grab_slots =
            MAX(work->grab_slots, work->grab_range.is_kept ? grabs->count : grabs->slot_count);
    }
    const size_t bytes = sizeof(float) * grab_floats(work) * work->grab_slots * piece->count;
    return !bytes ||
           (work->grabs = (float *)gpu_scratch(piece->gpu, SCRATCH_GRABS, bytes + ARRAY_PADDING));
}

bool layering_begin(Layering *work, const Piece *piece, size_t first, size_t end, bool is_shaded,
                    GrabRange grab_range) {
    *work = (Layering){piece, first, grab_range};
    if (!rasterizing_begin(&work->listing, piece, piece->layers + first, end - first))
        return false;
    const size_t count = work->listing.count;
    size_t samples = 0;
    for (const Picture *layers = piece->layers + first; layers < piece->layers + first + count;
         layers++) {
        work->most_grabs = MAX(work->most_grabs, layers->schedule.grabs.count);
        work->most_samples = MAX(work->most_samples, (uint32_t)layers->view.samples);
        samples += picture_samples(layers);
    }
    return make_canvas(work, is_shaded ? samples : 0) && make_grabs(work);
}

static void write_screens(const Layering *work, size_t index, Writer *writer, FrameLayers *out) {
    const Picture *picture = &work->piece->pictures[index];
    const GrabList *grabs = &work->piece->layers[index].schedule.grabs;
    out->grab_count = grabs->count;
    out->first_grab = picture->depth_texels != NULL;
    out->screens = reserve(writer, sizeof(Screen) * (out->first_grab + grabs->count));
    if (picture->depth_texels) {
        const Screen depth =
            mirror_screen(writer, SCREEN_DEPTH, picture->depth_texels, &picture->view);
        write_at(writer, out->screens, &depth, sizeof depth);
    }
    for (uint32_t k = 0; k < grabs->count; k++) {
        const size_t slot = index * work->grab_slots + grab_slot(grabs, work->grab_range, k);
        const Screen screen = mirror_screen(writer, grabs->items[k].name,
                                            work->grabs + slot * grab_floats(work), &picture->view);
        write_at(writer, out->screens + out->first_grab + k, &screen, sizeof screen);
    }
}

void layering_write(const Layering *work, size_t index, Writer *writer, FramePass *frame) {
    Picture *layers = &work->piece->layers[index];
    const Schedule *schedule = &layers->schedule;
    const size_t before =
        (VisibleSample *)layers->samples - (VisibleSample *)work->listing.pictures->samples;
    layers->turns = put(writer, schedule->turns, sizeof(Turn) * schedule->turn_count);
    frame->layers = (FrameLayers){work->canvas + before, work->states + before,
                                  layers->view.far_inverse_depth, .turns = layers->turns};
    if (frame->visible && schedule->grabs.count)
        write_screens(work, index, writer, &frame->layers);
}

/* The words of a fragment: the next, its triangle, perhaps its turn, and its depths. */
static size_t layer_words(const Layering *work) {
    return 2 + ((work->listing.features & FEATURE_ORDERED) != 0) + work->most_samples;
}

static size_t layer_bytes(const Layering *work) { return sizeof(uint32_t) * layer_words(work) + 1; }

static uint64_t most_layers(const Layering *work) {
    const uint64_t bytes = (uint64_t)work->piece->gpu->sizes.piece_samples * LIST_BYTES_PER_SAMPLE;
    return MAX(bytes / layer_bytes(work), 2) - 1;
}

static size_t scissor_pixels(const Scissor *scissor) {
    return (size_t)scissor->size[0] * scissor->size[1] * scissor->size[2];
}

/* Takes all the room that there is already, and more if `least` fragments need it. */
static bool lay_out_lists(const Layering *work, uint64_t least, LayerLists *lists) {
    Gpu *gpu = work->piece->gpu;
    if (least >= UINT32_MAX)
        return gpu_check(gpu, CUDA_OUT_OF_MEMORY);
    uint32_t *words = (uint32_t *)gpu_scratch(gpu, SCRATCH_LAYERS, layer_bytes(work) * (least + 1));
    if (!words)
        return false;
    const size_t capacity =
        MIN(gpu->scratch[SCRATCH_LAYERS].capacity / layer_bytes(work), UINT32_MAX);
    lists->capacity = (uint32_t)capacity;
    lists->most_counted = scissor_pixels(&lists->scissor) == 1
                              ? UINT64_MAX
                              : MAX(capacity, MOST_OVERFLOW * most_layers(work));
    lists->count = &work->heads->count;
    lists->heads = work->heads->heads;
    lists->next = words;
    lists->triangles = (int32_t *)(words + capacity);
    lists->depths = words + 2 * capacity;
    lists->turns = words + (2 + work->most_samples) * capacity;
    lists->covered = (uint8_t *)(words + layer_words(work) * capacity);
    return true;
}

/* Lists what fits of the fragments within the scissor, and counts them. */
static bool list_layers(Layering *work, uint64_t least, LayerLists *lists, uint64_t *count) {
    Gpu *gpu = work->piece->gpu;
    const size_t words = sizeof(ListHeads) / sizeof(uint32_t) + scissor_pixels(&lists->scissor);
    if (!lay_out_lists(work, least, lists))
        return false;
    work->listing.job.lists = *lists;
    work->listing.job.queue.counts = &work->heads->queue;
    return gpu_fill(gpu, work->heads, 0, words) && rasterizing_launch(gpu, &work->listing) &&
           gpu_read(gpu, lists->count, count);
}

typedef struct {
    Layering *work;
    PixelJob *job;
    uint32_t features, layer_features;
} Compositing;

static bool composite(const Compositing *c) {
    Gpu *gpu = c->work->piece->gpu;
    const uint32_t *size = c->job->lists.scissor.size;
    if (!output_is_shaded(&c->job->output))
        return launch_on_pixels(gpu, KERNEL_DESCRIBE_PIXELS,
                                c->features | c->layer_features | FEATURE_LAYERS, size, c->job);
    return (c->job->lists.stage > 0 ||
            launch_on_pixels(gpu, KERNEL_SHADE_PIXELS, c->features | FEATURE_LAYERS, size,
                             c->job)) &&
           launch_on_pixels(gpu, KERNEL_BLEND_PIXELS, c->layer_features | c->work->listing.features,
                            size, c->job);
}

/* Where fragments are too many, the scissor is cut into frames, rows and then columns. Only for a
 * single pixel do the lists outgrow their limit. */
/* NOLINTNEXTLINE(misc-no-recursion): each level at least halves the scissor */
static bool draw_within(const Compositing *c, Scissor scissor) {
    Layering *work = c->work;
    LayerLists *lists = &c->job->lists;
    const uint64_t most = most_layers(work);
    uint64_t count = 0;
    lists->scissor = scissor;
    if (!list_layers(work, 0, lists, &count))
        return false;
    if (count < lists->capacity)
        return composite(c);
    if (count <= most || scissor_pixels(&scissor) == 1)
        return list_layers(work, count, lists, &count) && composite(c);
    const int axis = scissor.size[2] > 1 ? 2 : scissor.size[1] > 1;
    const uint64_t whole = scissor.size[axis], parts = MIN(count / (most - most / 4) + 1, whole);
    for (uint64_t k = 0; k < parts; k++) {
        Scissor part = scissor;
        part.first[axis] += (uint32_t)(whole * k / parts);
        part.size[axis] = (uint32_t)(whole * (k + 1) / parts - whole * k / parts);
        if (!draw_within(c, part))
            return false;
    }
    return true;
}

bool layering_draw(Layering *work, PixelJob *job, uint32_t features, uint32_t layer_features) {
    const Compositing compositing = {work, job, features, layer_features};
    const Scissor all = {{0, 0, 0}, {job->width, job->height, (uint32_t)work->listing.count}};
    const uint32_t texels[3] = {job->width + 2, job->height + 2, all.size[2]};
    const GrabRange range = work->grab_range;
    const uint32_t stages = range.is_ahead ? MIN(range.end, work->most_grabs) : work->most_grabs;
    for (job->lists.stage = 0; job->lists.stage < stages; job->lists.stage++)
        if (!draw_within(&compositing, all) ||
            (takes_grab(range, job->lists.stage) &&
             !launch_on_pixels(work->piece->gpu, KERNEL_COPY_GRABS, 0, texels, job)))
            return false;
    return range.is_ahead || draw_within(&compositing, all);
}
