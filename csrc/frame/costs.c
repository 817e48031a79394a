#include "frame/costs.h"

#include "frame/tally.h"
#include "materials/program_inputs.h"

typedef struct {
    const TilePass *pass;
    const Screen *depth;
    Team team;
    Tally *tallies; /* one per worker */
} Counting;

static void store_counts(TileJob *job, const Target *target, const vint *counts) {
    for (Patch *patch = job->patches; patch < job->patches + job->patch_count; patch++) {
        patch->colors = job->painter->colors;
        patch->is_flat = !counts;
        for (int v = 0; v < (counts ? PATCH_VECTORS : 1); v++)
            patch->colors[v].x = as_float(counts ? counts[patch_to_tile(patch, v)] : splat_int(0));
        store_patch(target, patch);
    }
}

static void count_tile(void *context, size_t index, int worker) {
    const Counting *work = context;
    const Tally *tally = &work->tallies[worker];
    TileJob job;
    begin_tile_job(&job, work->pass, index, worker);
    job.painter->shading.fragments.slack = slack_for_samples(tally->bins->view->samples);
    const TileFaces faces = job.painter->blended_faces;
    if (faces.count)
        tally_clear(tally, job.tile);
    for (size_t first = 0, end = 1; first < faces.count; first = end++) {
        while (end < faces.count && faces.entries[end].object == faces.entries[first].object)
            end++;
        if (task_stopped(work->team.task))
            return;
        tally_object(tally, job.painter, job.tile, (TileFaces){faces.entries + first, end - first});
    }
    cut_into_patches(&job, NULL);
    for (size_t k = 0; k < tally->target_count; k++)
        store_counts(&job, &tally->targets[k],
                     faces.count ? tally->counts + k * TILE_VECTORS : NULL);
}

/* Draws the frame once, in `view`, for some targets. The lighting must be planned. */
static bool draw_tallies(const Counting *work, const Lighting *lighting, const View *view,
                         const Target *targets, size_t count) {
    const Visibility *visibility = work->pass->visibility;
    Bins bins = visibility->blended;
    bins.view = view;
    for (int k = 0; k < work->team.threads; k++) {
        Painter *painter = &work->pass->painters[k];
        painter_begin_pass(painter, lighting, visibility->draws);
        if (painter->shading.fragments.programs)
            programs_begin_pass(painter->shading.fragments.programs, work->depth);
        work->tallies[k].bins = &bins;
        work->tallies[k].targets = targets;
        work->tallies[k].target_count = count;
    }
    return parallel_for(work->team, view_tile_count(view), count_tile, (void *)work);
}

/* With every light Important, an object's pixel lights are all those that can reach it. */
static bool count_lights_reaching(const Counting *work, const Target *target) {
    const Visibility *visibility = work->pass->visibility;
    Task *task = work->team.task;
    Scene scene = *visibility->scene;
    Light *lights = task_allocate(task, work->pass->arena, sizeof *lights * scene.light_count);
    if (!lights)
        return false;
    for (uint32_t k = 0; k < scene.light_count; k++) {
        lights[k] = scene.lights[k];
        lights[k].mode = MODE_IMPORTANT;
    }
    scene.lights = lights;
    Lighting lighting;
    return lighting_begin(&lighting, &scene, task, work->pass->arena) &&
           lighting_plan(&lighting, visibility->draws,
                         (Selection){TERM_MAIN | TERM_ADD, EVERY, EVERY}, 0, work->team,
                         work->pass->arena) &&
           draw_tallies(work, &lighting, &visibility->centers, target, 1);
}

static bool allocate_tallies(Counting *work) {
    const TilePass *pass = work->pass;
    const size_t plane = sizeof(vint) * TILE_VECTORS, samples = pass->visibility->view.samples;
    work->tallies = task_allocate(pass->task, pass->arena, sizeof(Tally) * work->team.threads);
    for (int k = 0; work->tallies && k < work->team.threads; k++)
        work->tallies[k] =
            (Tally){.inverse_depths = task_allocate(pass->task, pass->arena, plane * samples),
                    .stencil = task_allocate(pass->task, pass->arena, plane * samples),
                    .counts = task_allocate(pass->task, pass->arena,
                                            plane * MIN(pass->capture_count, MOST_TALLIED))};
    return !task_stopped(pass->task);
}

static bool is_of_lights(const Target *target) {
    return target->output->kind == OUTPUT_LIGHTS_REACHING;
}

bool count_costs(const TilePass *pass, Lighting *lighting, const Screen *depth, Team team) {
    const Visibility *visibility = pass->visibility;
    Counting work = {pass, depth, team};
    arena_reset(pass->arena);
    bool done = allocate_tallies(&work) &&
                lighting_plan(lighting, visibility->draws, (Selection){0, EVERY, EVERY}, 0, team,
                              pass->arena);
    for (size_t first = 0, end = 1; done && first < pass->capture_count; first = end++) {
        const Target *targets = &pass->captures[first];
        if (is_of_lights(targets)) {
            done = count_lights_reaching(&work, targets);
            continue;
        }
        while (end < MIN(pass->capture_count, first + MOST_TALLIED) &&
               !is_of_lights(&pass->captures[end]))
            end++;
        done = draw_tallies(&work, lighting, &visibility->view, targets, end - first);
    }
    return done;
}
