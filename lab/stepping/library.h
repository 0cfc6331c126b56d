/* Where scenarios come from: lab/scenarios/, which is built in, or a user's file. */
#pragma once

#include "lab/stepping/scenario.h"

/* In teaching order. */
const list *library_names(void);
/* The first of them: all but those in lab/scenarios/extra/. */
const list *library_matrix_names(void);
/* NULL if no scenario of that name is built in. */
const char *library_text(const char *name);
/* Fails the rig if there is none, or it has a mistake. */
void library_load(const char *name_or_path, scenario *scenario);
