#include "frame/batch.h"

#include "frame/frame.h"

/* Up to here a thread does best with whole images, which need no waiting between stages. Beyond,
 * the threads share each image, and so one set of bins and shadow maps. */
enum { MOST_PIXELS_ALONE = 640 * 640, LEAST_SCENES_PER_THREAD = 4 };

typedef struct {
    const Batch *batch;
    Team team; /* for each scene */
    Workspace *workspaces[MAX_THREADS];
} Sharing;

static void render_scene(void *context, size_t index, int worker) {
    Sharing *sharing = context;
    Workspace **workspace = &sharing->workspaces[worker];
    if (*workspace || (*workspace = workspace_take(sharing->team.task)))
        render_frame(*workspace, sharing->batch, index, sharing->team);
}

bool render_batch(Team team, const Batch *batch) {
    if (batch->scene_count == 0)
        return true;
    const Camera *camera = &batch->scenes[0].camera;
    bool whole_images = camera->width * camera->height <= MOST_PIXELS_ALONE &&
                        batch->scene_count >= (size_t)LEAST_SCENES_PER_THREAD * team.threads;
    const Team alone = {team.task, 1}, outer = whole_images ? team : alone;
    Sharing sharing;
    sharing.batch = batch;
    sharing.team = whole_images ? alone : team;
    memset((void *)sharing.workspaces, 0, sizeof(Workspace *) * outer.threads);
    bool finished = parallel_for(outer, batch->scene_count, render_scene, &sharing);
    for (int worker = 0; worker < outer.threads; worker++)
        workspace_give_back(sharing.workspaces[worker]);
    return finished;
}
