/* A frame's depth texture and grabs, which never leave the GPU. */
#pragma once

#include "cuda/piece.h"
#include "cuda/upload.h"

/* The piece's depth textures are made in two steps. First each frame's distances are drawn, as an
 * OUTPUT_DEPTH, into what the first of these returns. */
float *room_for_distances(const Piece *piece) PER_ISA(room_for_distances);
bool make_depth_textures(Piece *piece, const float *distances) PER_ISA(make_depth_textures);

/* Writes the screen of a frame's size whose texels lie at that address on the GPU. */
Screen mirror_screen(Writer *writer, int name, float *texels, const View *view)
    PER_ISA(mirror_screen);

/* Returns NULL if the picture has no depth texture. */
const Screen *mirror_depth_screen(Writer *writer, const Picture *picture)
    PER_ISA(mirror_depth_screen);
