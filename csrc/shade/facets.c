#include "shade/facets.h"

#include "scene/mesh_lanes.h"

/* For each lane, an earlier or the same one that has its face and refers to itself. In a block of
 * pixels four wide, the neighbours tried are to the left, above right, above and above left. */
INLINE vint find_leaders(vint faces) {
    static const int DISTANCES[] = {1, 3, 4, 5};
    vint leaders = lane_index();
    UNROLLED for (size_t k = 0; k < COUNT_OF(DISTANCES); k++) {
        vint neighbours = imax(lane_index() - DISTANCES[k], splat_int(0));
        leaders = choose_int(int_equal(faces, permute_int(faces, neighbours)), neighbours, leaders);
    }
    UNROLLED for (int reach = 1; reach < LANES; reach *= 2) leaders = permute_int(leaders, leaders);
    return leaders;
}

/* The vectors whose faces differ from the last's. Often none does, which is quicker to see. */
INLINE VectorSet find_new_faces(const Fragments *f) {
    const int last = vector_count(f) - 1;
    const vint first = fragment_faces(f, 0);
    if (all(int_equal(first, fragment_faces(f, last)))) {
        vint differences = splat_int(0);
        for (int v = 1; v < last; v++)
            differences |= first ^ fragment_faces(f, v);
        if (all(int_equal(differences, splat_int(0))))
            return 1;
    }
    VectorSet new_faces = 1;
    for (int v = 1; v <= last; v++)
        new_faces |= (VectorSet)!all(int_equal(fragment_faces(f, v), fragment_faces(f, v - 1)))
                     << v;
    return new_faces;
}

void find_facets(Fragments *restrict f) {
    Facets *facets = &f->facets;
    VectorSet new_faces = IS_ONE_FRAGMENT || f->is_rectangle ? 1 : find_new_faces(f);
    if (!IS_ONE_FRAGMENT && new_faces == 1 && facets->new_faces == 1 &&
        all(int_equal(facets->first_faces, fragment_faces(f, 0))))
        return;
    facets->new_faces = new_faces;
    facets->first_faces = fragment_faces(f, 0);
    facets->is_set_up = false;
    if (IS_ONE_FRAGMENT || new_faces == 1) {
        facets->vectors = 1;
        facets->first[0] = 0;
        facets->lane[0] = lane_index();
        gather_corners(f->mesh, (const vint *)f->face, facets->corners[0]);
        return;
    }

    _Alignas(CACHE_LINE) int32_t faces[BATCH_SIZE + 2 * LANES];
    uint32_t count = 0;
    for (; new_faces; new_faces &= new_faces - 1) {
        const int v = first_vector(new_faces);
        vint leaders = find_leaders(fragment_faces(f, v));
        uint32_t leading = mask_bits(int_equal(leaders, lane_index()));
        facets->lane[v] = permute_int(as_int(expand(as_float(lane_index()), leading)), leaders);
        facets->first[v] = count;
        store_int(faces + count, compress(fragment_faces(f, v), leading));
        count += bit_count(leading);
    }
    store_int(faces + count, splat_int(f->face[0]));
    facets->vectors = (int)ceil_divide(count, LANES);
    EACH_FACET_VECTOR (k, f)
        gather_corners(f->mesh, (const vint *)faces + k, facets->corners[k]);
}
