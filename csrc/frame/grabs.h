/* When a frame's GrabPasses copy the image, and in which passes, whichever device draws them.
 *
 * A shader may do anything with a grab, so a grab must hold the whole image, even in a pass that
 * draws only some terms or one group of shadows. For such passes the grabs are taken ahead, and
 * kept. What is seen through them then counts as the shader's emission. */
#pragma once

#include "frame/draw_order.h"
#include "scene/output.h"

typedef struct {
    uint32_t rank; /* in the order of drawing */
    int name;
    uint32_t slot; /* grabs of one name share it */
} Grab;

typedef struct {
    uint32_t count, slot_count;
    Grab *items;
} GrabList;

/* A grab with a name of its own happens only once in a frame. Returns false if the task stops. */
bool list_grabs(GrabList *list, const Objects *objects, const DrawOrder *order, Task *task,
                Arena *arena) PER_ISA(list_grabs);

/* The grabs that a pass takes. One that takes them ahead stops after the last. */
typedef struct {
    uint32_t first, end;
    bool is_ahead, is_kept;
} GrabRange;

INLINE bool takes_grab(GrabRange range, uint32_t index) {
    return range.first <= index && index < range.end;
}

/* Which texture a grab fills. */
INLINE uint32_t grab_slot(const GrabList *list, GrabRange range, uint32_t index) {
    return range.is_kept ? index : list->items[index].slot;
}

/* An image with alpha has no background, and nor have its grabs. */
typedef enum { KEPT_NONE, KEPT_WITH_BACKGROUND, KEPT_WITHOUT_BACKGROUND } KeptGrabs;

/* A driver's frame, or several. */
typedef struct {
    /* Runs a pass for each group of shadows. Returns false if the task stops. */
    bool (*draw)(void *context, const Output *output, GrabRange range);
    void *context;
    uint32_t grab_count;
    bool has_shadow_groups;
    KeptGrabs kept; /* by earlier outputs; at first none */
} Grabber;

/* Fills a shaded output. Returns false if the task stops. */
bool draw_with_grabs(Grabber *grabber, const Output *output) PER_ISA(draw_with_grabs);
