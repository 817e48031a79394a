#include "frame/ordered_pass.h"

#include "frame/blending.h"
#include "frame/ordered.h"
#include "materials/program_inputs.h"

typedef struct {
    const TilePass *pass;
    const Scene *scene;
    Framebuffer *buffers; /* for each tile if there are grabs, and otherwise for each worker */
    bool has_grabs;
    Screen *screens; /* the depth texture, if there is one, and then each grab so far */
    uint32_t screen_count;

    /* The stage in hand: */
    uint32_t first_rank, end_rank;
    bool is_first_stage, is_last_stage;
    const TilePass *grab; /* whose target is the grab that ends it, or NULL if none is taken */
} OrderedPass;

static const Object *object_of(const OrderedPass *work, uint32_t index) {
    return &work->scene->objects->items[index];
}

static size_t first_sample(const TileJob *job, const Patch *patch) {
    return (size_t)patch_of_vector(patch->first_vector) * PATCH_VECTORS *
           job->pass->visibility->view.samples;
}

static void paint_opaque(TileJob *job, const Framebuffer *buffer) {
    const Visibility *visibility = job->pass->visibility;
    const int samples = visibility->view.samples;
    const bool is_drawn = visibility_of_tile(visibility, &job->tile,
                                             &job->painter->shading.fragments, job->pass->task);
    if (!is_drawn)
        tile_clear(&visibility->view, job->tile, false);
    framebuffer_begin(buffer, job->tile.planes, samples);
    cut_into_patches(job, is_drawn ? job->tile.planes : NULL);
    for (Patch *patch = job->patches; patch < job->patches + job->patch_count; patch++) {
        shade_patch(job, patch);
        move_patch(patch, samples, buffer->colors + first_sample(job, patch),
                   buffer->coverage + first_sample(job, patch));
    }
}

static void point_patches_at(TileJob *job, const Framebuffer *buffer) {
    cut_into_patches(job, NULL);
    for (Patch *patch = job->patches; patch < job->patches + job->patch_count; patch++) {
        patch->samples = job->pass->visibility->view.samples;
        patch->colors = buffer->colors + first_sample(job, patch);
        if (job->pass->shaded->output->kind != OUTPUT_COLOR)
            patch->alphas = buffer->coverage + first_sample(job, patch);
    }
}

static void take_turn(const OrderedPass *work, TileJob *job, const Framebuffer *buffer,
                      TileFaces faces) {
    const TilePass *pass = work->pass;
    const Bins *bins = &pass->visibility->blended;
    const Tile tile = {job->tile.x, job->tile.y, buffer->planes};
    if (object_of(work, faces.entries->object)->is_ordered)
        draw_in_order(job->painter, bins, tile, buffer, faces, pass->task);
    else if (blend_begin_tile(job->painter, bins, tile, faces, pass->task, pass->arena))
        for (Patch *patch = job->patches; patch < job->patches + job->patch_count; patch++)
            blend_patch(job->painter, patch, patch->colors, patch->alphas);
}

static void draw_until_grab(const OrderedPass *work, TileJob *job, const Framebuffer *buffer) {
    const TileFaces faces = job->painter->blended_faces;
    const DrawOrder *order = &work->pass->visibility->blend_order;
    for (size_t first = 0, end = 1; first < faces.count; first = end++) {
        const uint32_t rank = order->rank[faces.entries[first].object];
        if (rank < work->first_rank || rank >= work->end_rank)
            continue;
        while (end < faces.count &&
               order->turns[order->rank[faces.entries[end].object]] == order->turns[rank])
            end++;
        take_turn(work, job, buffer, (TileFaces){faces.entries + first, end - first, 0});
    }
}

static void store_grab(const TilePass *grab, Painter *painter, Patch patch) {
    patch.alphas = NULL;
    move_patch(&patch, patch.samples, painter->colors, NULL);
    finish_patch(grab, &patch, false);
}

static void run_ordered_tile(void *context, size_t index, int worker) {
    const OrderedPass *work = context;
    const TilePass *pass = work->pass;
    TileJob job;
    begin_tile_job(&job, pass, index, worker);
    if (!work->has_grabs && job.painter->blended_faces.count == 0) {
        run_tile((void *)pass, index, worker);
        return;
    }
    const Framebuffer *buffer = &work->buffers[work->has_grabs ? index : (size_t)worker];
    if (work->is_first_stage)
        paint_opaque(&job, buffer);
    point_patches_at(&job, buffer);
    draw_until_grab(work, &job, buffer);
    for (Patch *patch = job.patches; patch < job.patches + job.patch_count; patch++) {
        if (work->grab)
            store_grab(work->grab, job.painter, *patch);
        else if (work->is_last_stage)
            finish_patch(pass, patch, job.painter->blended_faces.count > 0);
    }
}

static bool draw_to_rank(OrderedPass *work, uint32_t rank, const TilePass *grab, Team team) {
    for (int k = 0; k < team.threads; k++) {
        Interpreter *vm = &work->pass->painters[k].shading.fragments.programs->vm;
        vm->screens = work->screens;
        vm->screen_count = work->screen_count;
    }
    work->first_rank = work->end_rank;
    work->end_rank = rank;
    work->grab = grab;
    const bool done =
        parallel_for(team, view_tile_count(&work->pass->visibility->view), run_ordered_tile, work);
    work->is_first_stage = false;
    return done;
}

/* Draws up to a grab, and fills its texture once the last group of shadows is in. */
static bool take_grab(OrderedPass *work, const Grab *grab, const Target *target, Texture **texture,
                      Team team) {
    TilePass into_target = *work->pass;
    into_target.shaded = target;
    if (!draw_to_rank(work, grab->rank, &into_target, team))
        return false;
    if (!work->pass->is_last)
        return true;
    texture_destroy(*texture);
    *texture = texture_from_image((const float *)target->pixels, 3, &work->scene->camera, team);
    return *texture;
}

static bool draw_stages(OrderedPass *work, const FrameScreens *screens, GrabRange range,
                        Team team) {
    static const Output RGB = {.kind = OUTPUT_COLOR, .channels = 3};
    const TilePass *pass = work->pass;
    Target target = *pass->shaded;
    target.output = &RGB;
    if (range.end &&
        !(target.pixels = task_allocate(team.task, pass->arena,
                                        sizeof(float[3]) * target.width * target.height)))
        return false;
    for (uint32_t k = 0; k < (range.is_ahead ? range.end : screens->grabs.count); k++) {
        const Grab *grab = &screens->grabs.items[k];
        Texture **texture = &screens->textures[grab_slot(&screens->grabs, range, k)];
        if (!(takes_grab(range, k) ? take_grab(work, grab, &target, texture, team)
                                   : draw_to_rank(work, grab->rank, NULL, team)))
            return false;
        work->screens[work->screen_count++] = screen_of_texture(grab->name, *texture);
    }
    work->is_last_stage = true;
    return range.is_ahead || draw_to_rank(work, pass->visibility->blend_order.count, NULL, team);
}

bool run_ordered_pass(const TilePass *pass, const FrameScreens *screens, GrabRange range,
                      Team team) {
    const Visibility *visibility = pass->visibility;
    const size_t grabs = screens->grabs.count;
    OrderedPass work = {pass, visibility->scene, .has_grabs = grabs > 0, .is_first_stage = true};
    const size_t buffers = grabs ? view_tile_count(&visibility->view) : (size_t)team.threads;
    work.buffers = task_allocate(team.task, pass->arena, sizeof(Framebuffer) * buffers);
    work.screens = task_allocate(team.task, pass->arena, sizeof(Screen) * (grabs + 1));
    bool done = work.buffers && work.screens;
    for (size_t k = 0; done && k < buffers; k++)
        done = framebuffer_allocate(&work.buffers[k], visibility->view.samples, team.task,
                                    pass->arena);
    if (done && screens->depth)
        work.screens[work.screen_count++] = *screens->depth;
    done = done && draw_stages(&work, screens, range, team);
    for (int k = 0; k < team.threads; k++) /* the next shadow maps must not find the grabs */
        programs_begin_pass(pass->painters[k].shading.fragments.programs, NULL);
    return done;
}
