#include "lab/messages/language.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const LANGUAGE_NAMES[LANGUAGE_COUNT] = {"en", "zh"};

static language default_language;
static _Thread_local language thread_language;
static _Thread_local bool has_thread_language;

bool language_find(const char *name, language *found)
{
    size_t length = strcspn(name, "_-.");
    for (language each = 0; each < LANGUAGE_COUNT; each++) {
        const char *known = LANGUAGE_NAMES[each];
        if (length == strlen(known) && strncasecmp(name, known, length) == 0) {
            *found = each;
            return true;
        }
    }
    return false;
}

language language_of_locale(void)
{
    language found = LANGUAGE_EN;
    for (string_list name = ARGV("LC_ALL", "LC_MESSAGES", "LANG"); *name != NULL; name++) {
        const char *locale = getenv(*name);
        if (locale != NULL && *locale != '\0') {
            language_find(locale, &found);
            break;
        }
    }
    return found;
}

void language_set_default(language chosen)
{
    default_language = chosen;
}

void language_set_for_thread(const char *name)
{
    has_thread_language = name != NULL && language_find(name, &thread_language);
}

language language_current(void)
{
    return has_thread_language ? thread_language : default_language;
}
