#include "frame/tile_job.h"

#include "frame/blending.h"
#include "frame/captures.h"
#include "frame/cutout.h"
#include "frame/labels.h"
#include "materials/forward.h"
#include "shade/compositing.h"
#include "shade/environment.h"

void cut_into_patches(TileJob *job, const SamplePlane *planes) {
    const View *view = &job->pass->visibility->view;
    const int size = 1 << view->tile_shift, left = job->tile.x * size, top = job->tile.y * size;
    job->patch_count = 0;
    for (int y = 0; y < MIN(size, view->size[1] - top); y += PATCH_SIZE)
        for (int x = 0; x < MIN(size, view->size[0] - left); x += PATCH_SIZE)
            job->patches[job->patch_count++] =
                (Patch){left + x, top + y, planes,
                        .first_vector = block_vector(x / BLOCK_SIZE, y / BLOCK_SIZE)};
}

static NOINLINE void paint_skybox(const Lighting *lighting, Patch *patch) {
    vfloat3 *colors = patch->colors;
    for (int v = 0; v < PATCH_VECTORS; v++)
        colors[v] = view_rays(&lighting->viewpoint, patch_pixels(patch, v));
    environment_look_up(&lighting->scene->indirect.skybox, NULL, PATCH_VECTORS, colors);
    for (int at = PATCH_VECTORS * patch->samples - 1; patch->samples > 1 && at > 0; at--)
        colors[at] = colors[at / patch->samples];
}

static void paint_background(const Lighting *lighting, Patch *patch, bool may_be_flat) {
    const bool is_shown = shows_background(lighting) && !patch->alphas;
    if (is_shown && lighting->scene->indirect.skybox.cube) {
        paint_skybox(lighting, patch);
        return;
    }
    const vfloat3 color = is_shown ? splat3(lighting->scene->background) : same3(splat(0));
    patch->is_flat = may_be_flat;
    for (int v = 0; v < (patch->is_flat ? 1 : PATCH_VECTORS); v++) {
        for (int at = v * patch->samples; at < (v + 1) * patch->samples; at++) {
            patch->colors[at] = color;
            if (patch->alphas)
                patch->alphas[at] = splat(0);
        }
    }
}

static void shade_batch(Painter *painter, int choice) {
    (void)choice;
    forward_shade(&painter->shading);
}

void shade_patch(const TileJob *job, Patch *patch) {
    Painter *painter = job->painter;
    const int samples = job->pass->visibility->view.samples;
    PatchCoverage coverage;
    measure_coverage(patch, samples, &coverage);
    patch->samples = coverage.has_edges ? samples : 1;
    patch->colors = painter->colors;
    patch->alphas = job->pass->shaded->output->kind == OUTPUT_COLOR ? NULL : painter->alphas;
    patch->is_flat = false;
    if (coverage.last_triangle == NO_TRIANGLE)
        paint_background(painter->shading.lighting, patch,
                         coverage.first_triangle == NO_TRIANGLE && !job->pass->sum);
    paint_patch(painter, patch, &coverage, shade_batch, 0);
}

void finish_patch(const TilePass *pass, Patch *patch, bool is_blended) {
    const bool is_straight = is_blended && has_straight_alpha(pass->shaded->output);
    vmask is_clear[PATCH_VECTORS];
    if (is_straight)
        find_clear_pixels(patch, is_clear);
    resolve_patch(patch);
    if (pass->sum) {
        size_t place = patch->y / PATCH_SIZE * ceil_divide(pass->shaded->width, PATCH_SIZE) +
                       patch->x / PATCH_SIZE;
        vfloat3 *sum = pass->sum + place * PATCH_VECTORS;
        for (int v = 0; v < PATCH_VECTORS; v++)
            sum[v] = pass->is_first ? patch->colors[v] : add3(sum[v], patch->colors[v]);
        patch->colors = sum;
    }
    if (is_straight)
        keep_highlights(patch, is_clear, pass->shaded->encoding);
    if (pass->is_last)
        store_patch(pass->shaded, patch);
}

static void shade_tile(TileJob *job, bool is_drawn) {
    const TilePass *pass = job->pass;
    const Visibility *visibility = pass->visibility;
    Painter *painter = job->painter;
    const bool blends = painter->blended_faces.count > 0;
    if (blends && !is_drawn)
        tile_clear(&visibility->view, job->tile, false);
    if (blends && !blend_begin_tile(painter, &visibility->blended, job->tile,
                                    painter->blended_faces, pass->task, pass->arena))
        return;
    cut_into_patches(job, is_drawn ? job->tile.planes : NULL);
    for (Patch *patch = job->patches; patch < job->patches + job->patch_count; patch++) {
        prefetch_patch(pass->shaded, patch);
        shade_patch(job, patch);
        if (blends)
            blend_patch(painter, patch, painter->colors, painter->alphas);
        finish_patch(pass, patch, blends);
    }
}

static void capture_tile(TileJob *job, bool is_drawn) {
    const TilePass *pass = job->pass;
    const Tile opaque = {job->tile.x, job->tile.y, is_drawn ? job->tile.planes : NULL};
    cut_into_patches(job, find_labels(job->painter, pass->visibility, opaque, pass->task));
    for (size_t k = 0; k < pass->capture_count; k++) {
        for (Patch *patch = job->patches; patch < job->patches + job->patch_count; patch++) {
            prefetch_patch(&pass->captures[k], patch);
            capture_patch(job->painter, patch, pass->captures[k].output->kind);
            store_patch(&pass->captures[k], patch);
        }
    }
}

void begin_tile_job(TileJob *job, const TilePass *pass, size_t index, int worker) {
    const Visibility *visibility = pass->visibility;
    const size_t across = visibility->view.tiles[0];
    Painter *painter = &pass->painters[worker];
    job->pass = pass;
    job->painter = painter;
    job->tile = (Tile){(int)(index % across), (int)(index / across), painter->planes};
    painter->sample_offsets = visibility->view.sample_offsets;
    painter->shading.fragments.slack = slack_for_samples(visibility->view.samples);
    order_tile_faces(&painter->blended_faces, &visibility->blended, &visibility->blend_order,
                     job->tile.x, job->tile.y, pass->task, pass->arena);
}

void run_tile(void *context, size_t index, int worker) {
    const TilePass *pass = context;
    const Visibility *visibility = pass->visibility;
    TileJob job;
    begin_tile_job(&job, pass, index, worker);
    const bool needs_samples = pass->shaded || visibility->view.samples == 1;
    const bool is_drawn =
        needs_samples &&
        visibility_of_tile(visibility, &job.tile, &job.painter->shading.fragments, pass->task);
    if (pass->shaded)
        shade_tile(&job, is_drawn);
    if (pass->capture_count)
        capture_tile(&job, is_drawn);
}
