/* A pass over an image that has ordered draws. It stops for each GrabPass, which sees all tiles. */
#pragma once

#include "frame/frame_screens.h"
#include "frame/tile_job.h"

/* Runs every tile. Returns false if the task stops. */
bool run_ordered_pass(const TilePass *pass, const FrameScreens *screens, GrabRange range, Team team)
    PER_ISA(run_ordered_pass);
