#include "lab/page/embedded.h"

#include <string.h>

const char *embedded_web_file(const char *name)
{
    for (const embedded_file *each = WEB_FILES; each->path != NULL; each++) {
        if (strcmp(basename(each->path), name) == 0)
            return each->text;
    }
    return NULL;
}
