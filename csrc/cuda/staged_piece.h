/* Draws a piece whose scenes need staging, as frame/staged_frame.h draws one of them. The host
 * stages them, and so moves their vertices, with the CPU's code. */
#pragma once

#include "cuda/piece.h"

/* As draw_piece. */
bool draw_staged_piece(const Piece *piece) PER_ISA(draw_staged_piece);
