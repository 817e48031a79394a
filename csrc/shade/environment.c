/* Finding texels and fetching them are separate loops, so that many fetches are in flight. */
#include "shade/environment.h"

_Static_assert(CUBE_LEVELS <= 8, "levels are found with lookup8");

/* A face, and where on it from 0 to 1. */
typedef struct {
    vfloat face, u, v;
} CubePoint;

/* The direction may have any length. Even zero or NaN gives a point on the cube. */
INLINE CubePoint cube_point(vfloat3 direction) {
    vfloat3 size = abs3(direction);
    vmask on_x = less_equal(vmax(size.y, size.z), size.x);
    vmask on_y = mask_not(on_x) & less_equal(size.z, size.y);
    vfloat major = choose(on_x, direction.x, choose(on_y, direction.y, direction.z));
    vfloat axis = choose(on_x, splat(0), choose(on_y, splat(2), splat(4)));
    vfloat scale = 0.5f / vabs(major);
    /* Stopping just short of 1 keeps the texel to the right on the same face. */
    const float almost_one = 1 - 0x1p-23f;
    return (CubePoint){
        choose(less(major, splat(0)), axis + 1.0f, axis),
        clamp(vfma(choose(on_x, direction.z, direction.x), scale, splat(0.5f)), 0, almost_one),
        clamp(vfma(choose(on_y, direction.z, direction.y), scale, splat(0.5f)), 0, almost_one)};
}

INLINE vfloat3 unpack_cube_texel(vfloat red, vfloat green) {
    vuint high = as_uint(red) & CUBE_BLUE_MASK, low = as_uint(green) & CUBE_BLUE_MASK;
    return (vfloat3){uint_as_float(as_uint(red) ^ high), uint_as_float(as_uint(green) ^ low),
                     uint_as_float(high << (2 * CUBE_BLUE_BITS + 1) | low << (CUBE_BLUE_BITS + 1))};
}

/* A bilinear lookup: the two texels on its left, and its place between the four. */
typedef struct {
    vint upper, lower;
    vfloat across, down;
} CubeTaps;

INLINE CubeTaps cube_footprint(const Cube *cube, CubePoint point, vint level) {
    vfloat size = lookup8(cube->level_size, level), side = size + 1.0f;
    vfloat x = point.u * size, y = point.v * size, left = vfloor(x), top = vfloor(y);
    vint stride = to_int(side);
    vint texel = as_int(lookup8(cube->level_start_bits, level)) +
                 to_int(vfma(point.face, side, top)) * stride + to_int(left);
    return (CubeTaps){texel, texel + stride, x - left, y - top};
}

INLINE vfloat3 filter_pair(const Cube *cube, const vint *first, vfloat across) {
    vfloat4 pair = gather4((const float *)cube->texels, first, 2);
    return mix3(unpack_cube_texel(pair.x, pair.y), unpack_cube_texel(pair.z, pair.w), across);
}

INLINE vfloat3 filter_footprint(const Cube *cube, const CubeTaps *at) {
    return mix3(filter_pair(cube, &at->upper, at->across),
                filter_pair(cube, &at->lower, at->across), at->down);
}

/* Unity's perceptualRoughnessToMipmapLevel, after its remapping of the roughness. */
INLINE vfloat reflection_level(vfloat roughness) {
    const float last = CUBE_LEVELS - 1;
    return clamp(roughness * scale_add(roughness, -0.7f * last, 1.7f * last), 0, last);
}

INLINE vfloat3 turned_back(const Environment *environment, vfloat3 v) {
    const float sine = environment->sine, cosine = environment->cosine;
    return (vfloat3){vfma(v.z, splat(-sine), v.x * cosine), v.y,
                     vfma(v.x, splat(sine), v.z * cosine)};
}

INLINE void prefetch_taps(const Cube *cube, const CubeTaps *at) {
    prefetch(cube->texels + LANE(at->upper, 0));
    prefetch(cube->texels + LANE(at->lower, LANES - 1));
}

void environment_look_up(const Environment *environment, const vfloat *roughness, int count,
                         vfloat3 *restrict rays) {
    const Cube *cube = environment->cube;
    CubePoint points[BATCH_VECTORS];
    for (int v = 0; v < count; v++)
        points[v] = cube_point(turned_back(environment, rays[v]));
    CubeTaps sharper[BATCH_VECTORS], blurrier[BATCH_VECTORS];
    vfloat blends[BATCH_VECTORS], most_blend = splat(0);
    for (int v = 0; !roughness && v < count; v++) {
        sharper[v] = cube_footprint(cube, points[v], splat_int(0));
        blends[v] = splat(0);
    }
    for (int v = 0; roughness && v < count; v++) {
        const vfloat level = reflection_level(roughness[v]);
        const vint whole = to_int(level);
        blends[v] = level - to_float(whole);
        most_blend = vmax(blends[v], most_blend);
        sharper[v] = cube_footprint(cube, points[v], whole);
        blurrier[v] = cube_footprint(cube, points[v], imin(whole + 1, splat_int(CUBE_LEVELS - 1)));
    }
    const bool is_between = any(less(splat(0), most_blend));
    for (int v = 0; v < count; v++)
        prefetch_taps(cube, &sharper[v]);
    for (int v = 0; v < count; v++) {
        vfloat3 radiance = filter_footprint(cube, &sharper[v]);
        if (is_between)
            radiance = mix3(radiance, filter_footprint(cube, &blurrier[v]), blends[v]);
        rays[v] = scale3(radiance, splat(environment->intensity));
    }
}
