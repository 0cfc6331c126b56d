/* The page's files, which the build embeds in the program. */
#pragma once

#include "common/embedded.h"

extern const embedded_file WEB_FILES[];
extern const embedded_file SOURCE_FILES[]; /* Only to be shown: the lab runs none of it. */

/* The text of lab/page/web/NAME, or NULL. */
const char *embedded_web_file(const char *name);
