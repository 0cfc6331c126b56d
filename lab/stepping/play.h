/* Plays a scenario to its verdict. */
#pragma once

#include "lab/stepping/stage.h"

/* `release_steps` is how many commands a release has. Only STOP_AT_LAST_RELEASE needs it. */
void play_move(stage *stage, const move *move, int release_steps);
/* Lets every request finish, and gives the history its verdict and its explanation. */
void play_to_the_end(stage *stage);

/* The whole scenario, on a stage of its own. The caller frees the history. */
history *play_scenario(const variant_row *variant, const scenario *scenario);
