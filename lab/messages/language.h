/* The language in which the lab speaks. Its name is a folder of the catalogue. */
#pragma once

#include <stdbool.h>

typedef enum { LANGUAGE_EN, LANGUAGE_ZH, LANGUAGE_COUNT } language;

extern const char *const LANGUAGE_NAMES[LANGUAGE_COUNT];

/* Takes "zh", and also a locale's or a browser's name for it, such as "zh_CN.UTF-8". */
bool language_find(const char *name, language *found);
/* From LC_ALL, LC_MESSAGES or LANG. The locale need not be installed. */
language language_of_locale(void);

/* Call it before any thread starts. */
void language_set_default(language chosen);
/* For a request of the page, which names its own. NULL or an unknown name means the default. */
void language_set_for_thread(const char *name);
language language_current(void);
