/* Which faces may touch which tiles.
 *
 * Each worker keeps its own list for each tile, so binning takes no locks. The order of entries
 * depends on scheduling, and nothing may rely on it: the depth test breaks ties by triangle
 * number, and blended fragments are sorted. */
#pragma once

#include "platform/pool.h"
#include "raster/clip.h"

typedef struct {
    uint32_t object;
    uint32_t first_face;
    uint32_t faces;          /* bit k stands for face first_face + k */
    uint8_t low[2], high[2]; /* the tiles touched, inclusive; needed only in the shared list */
} BinEntry;
_Static_assert(MAX_IMAGE_SIZE / TILE_SIZE <= 256, "tile coordinates are bytes");

enum { CHUNK_ENTRIES = 15 };

typedef struct BinChunk {
    struct BinChunk *next;
    size_t count;
    BinEntry entries[CHUNK_ENTRIES];
} BinChunk;

/* A floor or a wall that passes the eye is clipped once, and not again in each tile. */
enum { KEPT_POLYGONS = 12 };

typedef struct {
    uint32_t object, face;
    Polygon polygon;
} ClippedFace;

typedef struct {
    /* One list per tile, and a last for entries that span many, which bounds the memory that a
     * face can take. NULL until the worker has binned something. */
    _Alignas(CACHE_LINE) BinChunk **lists;
    BinChunk *spare, *spare_end;
    int clipped_count;
    ClippedFace clipped[KEPT_POLYGONS];
} WorkerBins;

typedef struct {
    const View *view;
    const Objects *objects;
    const Draw *draws; /* one per object */
    int worker_count;
    WorkerBins *workers;
} Bins;

/* Bins the draws that are blended, or those that are solid somewhere. A draw can be both. Returns
 * false if the task stops. */
bool bins_fill(Bins *bins, bool blended, Team team, Arena *arena) PER_ISA(bins_fill);

/* What clip_face gives for a face that was binned. */
Polygon bins_clipped_face(const Bins *bins, uint32_t object, uint32_t face)
    PER_ISA(bins_clipped_face);

/* Walks the entries that touch one tile. Start with only `bins`, `x` and `y` set. */
typedef struct {
    const Bins *bins;
    int x, y;
    int lists_opened;
    const BinChunk *chunk;
    size_t index;
} BinReader;

/* Returns NULL at the end. */
INLINE const BinEntry *bins_next(BinReader *reader) {
    const Bins *bins = reader->bins;
    for (;;) {
        for (; reader->chunk; reader->chunk = reader->chunk->next, reader->index = 0) {
            while (reader->index < reader->chunk->count) {
                const BinEntry *entry = &reader->chunk->entries[reader->index++];
                if (reader->lists_opened % 2 ||
                    (entry->low[0] <= reader->x && reader->x <= entry->high[0] &&
                     entry->low[1] <= reader->y && reader->y <= entry->high[1]))
                    return entry;
            }
        }
        if (reader->lists_opened == 2 * bins->worker_count)
            return NULL;
        BinChunk **lists = bins->workers[reader->lists_opened / 2].lists;
        size_t own_list = (size_t)reader->y * bins->view->tiles[0] + reader->x;
        if (lists)
            reader->chunk =
                lists[reader->lists_opened % 2 ? view_tile_count(bins->view) : own_list];
        reader->lists_opened++;
    }
}
