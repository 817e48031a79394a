/* Texels that straddle a wall, or the border of a chart, are where dark seams come from. So only
 * sites in the open count toward a texel, and texels with none are filled from their neighbours. */
#include "bake/lightmap.h"
#include "scene/float3.h"

enum { TEXELS_PER_JOB = 1 << 13 };

/* Neighbours further than this many standard errors from a texel are not mixed into it. */
static const float TOLERANCE = 4;
/* The most that the median of its neighbours' variances may multiply a texel's own. */
static const float MOST_RAISE = 4;
/* A neighbour with none opposite flattens a gradient, so it counts only as far as the texel is
 * noisy: it gets half of this weight where the variance is NOISY times the squared light. */
static const float LONE_WEIGHT = 0.5f, NOISY = 0.1f;

typedef struct {
    float3 light;
    float variance; /* of the mean, summed over the channels */
    bool is_known;
} Texel;

typedef struct {
    const TexelSite *sites;
    const TexelSample *samples;
    int width, height;
    Texel *from, *to;
} Filtering;

static Texel mean_of_sites(const Filtering *job, size_t texel, float most_backs) {
    float3 lights[SITES_PER_TEXEL], sum = {0};
    int count = 0;
    for (size_t k = texel * SITES_PER_TEXEL; k < (texel + 1) * SITES_PER_TEXEL; k++)
        if (job->sites[k].face != NO_FACE && job->samples[k].backs_seen <= most_backs)
            sum += lights[count++] = float3_load(job->samples[k].light);
    Texel mean = {.light = sum / (float)MAX(count, 1), .is_known = count > 0};
    for (int k = 0; k < count && count > 1; k++)
        mean.variance += float3_dot(lights[k] - mean.light, lights[k] - mean.light) /
                         (float)(count * (count - 1));
    if (count == 1)
        mean.variance = float3_dot(mean.light, mean.light) / SITES_PER_TEXEL;
    return mean;
}

static Texel average(const Filtering *job, int x, int y) {
    size_t texel = (size_t)y * job->width + x;
    Texel open = mean_of_sites(job, texel, BURIED_PERCENT / 100.0f);
    /* Deep inside, where no neighbour will fill it, a texel keeps what it saw. */
    return open.is_known ? open : (Texel){.light = mean_of_sites(job, texel, INFINITY).light};
}

static const Texel *known_texel(const Filtering *job, int x, int y) {
    if (x < 0 || y < 0 || x >= job->width || y >= job->height)
        return NULL;
    const Texel *texel = &job->from[(size_t)y * job->width + x];
    return texel->is_known ? texel : NULL;
}

/* A texel whose paths all missed a window is dark and yet sure of itself, so it takes on the doubt
 * of those around it. Texels across a shadow's edge vary too, without being noisy, and they may be
 * most of the nine but seldom three quarters. */
static Texel share_variance(const Filtering *job, int x, int y) {
    Texel center = job->from[(size_t)y * job->width + x];
    if (!center.is_known)
        return center;
    float sorted[9] = {0};
    int count = 0;
    for (int k = 0; k < 9; k++) {
        const Texel *texel = known_texel(job, x + k % 3 - 1, y + k / 3 - 1);
        if (!texel)
            continue;
        int place = count++;
        for (; place > 0 && sorted[place - 1] > texel->variance; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = texel->variance;
    }
    const float quartile = sorted[(count - 1) / 4], median = sorted[(count - 1) / 2];
    const float borrowed = MAX(quartile, MIN(median, MOST_RAISE * center.variance));
    center.variance = MAX(center.variance, borrowed);
    return center;
}

/* A 3x3 blur that stops at differences too large to be noise. Neighbours count in opposite pairs
 * where they can, so that a gradient keeps its value up to the border of its chart. */
static Texel smooth(const Filtering *job, int x, int y) {
    static const int STEPS[4][2] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};
    const Texel center = job->from[(size_t)y * job->width + x];
    if (!center.is_known || center.variance == 0)
        return center;
    const float lone_weight = LONE_WEIGHT * center.variance /
                              (center.variance + NOISY * float3_dot(center.light, center.light));
    Texel sum = center;
    float total = 1;
    for (size_t k = 0; k < COUNT_OF(STEPS); k++) {
        const Texel *a = known_texel(job, x + STEPS[k][0], y + STEPS[k][1]);
        const Texel *b = known_texel(job, x - STEPS[k][0], y - STEPS[k][1]);
        if (!a && !b)
            continue;
        const Texel other =
            a && b ? (Texel){(a->light + b->light) / 2, (a->variance + b->variance) / 4, true}
                   : *(a ? a : b);
        float3 step = other.light - center.light;
        float weight =
            MAX(1 - float3_dot(step, step) / (TOLERANCE * TOLERANCE * center.variance), 0);
        weight *= (STEPS[k][0] && STEPS[k][1] ? 1 : 1.5f) * (a && b ? 1 : lone_weight);
        sum.light += other.light * weight;
        sum.variance += other.variance * weight * weight;
        total += weight;
    }
    return (Texel){sum.light / total, sum.variance / (total * total), true};
}

/* Takes the neighbours that share a side or, failing those, a corner. */
static Texel fill(const Filtering *job, int x, int y) {
    static const int RINGS[2][4][2] = {{{1, 0}, {-1, 0}, {0, 1}, {0, -1}},
                                       {{1, 1}, {-1, 1}, {1, -1}, {-1, -1}}};
    const Texel center = job->from[(size_t)y * job->width + x];
    for (int ring = 0; ring < 2 && !center.is_known; ring++) {
        float3 sum = {0};
        float count = 0;
        for (int k = 0; k < 4; k++) {
            const Texel *neighbor = known_texel(job, x + RINGS[ring][k][0], y + RINGS[ring][k][1]);
            if (neighbor) {
                sum += neighbor->light;
                count++;
            }
        }
        if (count > 0)
            return (Texel){.light = sum / count, .is_known = true};
    }
    return center;
}

typedef Texel Rule(const Filtering *job, int x, int y);
static Rule *const RULES[] = {average, share_variance, smooth, smooth, smooth, smooth, fill, fill};

typedef struct {
    Filtering job;
    Rule *rule;
} Pass;

static void filter_rows(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Pass *pass = context;
    for (size_t y = begin; y < end; y++)
        for (int x = 0; x < pass->job.width; x++)
            pass->job.to[y * pass->job.width + x] = pass->rule(&pass->job, x, (int)y);
}

bool lightmap_resolve(Team team, const TexelSite *sites, const TexelSample *samples, int width,
                      int height, float (*image)[3]) {
    const size_t count = (size_t)width * height;
    Texel *buffers = task_allocate(team.task, NULL, 2 * sizeof(Texel) * count);
    if (!buffers)
        return false;
    Pass pass = {.job = {sites, samples, width, height, buffers, buffers + count}};
    bool is_running = true;
    for (size_t k = 0; k < COUNT_OF(RULES) && is_running; k++) {
        pass.rule = RULES[k];
        is_running = parallel_ranges(team, height, TEXELS_PER_JOB / width, filter_rows, &pass);
        Texel *written = pass.job.to;
        pass.job.to = pass.job.from;
        pass.job.from = written;
    }
    for (size_t texel = 0; texel < count && is_running; texel++)
        for (int c = 0; c < 3; c++)
            image[texel][c] = MAX(pass.job.from[texel].light[c], 0);
    memory_free(buffers);
    return is_running;
}
