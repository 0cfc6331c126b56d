/* The files that are built into the lab. */
#pragma once

#include "common/embedded.h"

extern const embedded_file SCENARIO_FILES[];
extern const embedded_file WEB_FILES[];
extern const embedded_file SOURCE_FILES[]; /* Only to be shown: the lab runs none of it. */

/* The text of lab/page/web/NAME, or NULL. */
const char *web_file(const char *name);
