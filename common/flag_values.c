#include "common/flag_values.h"

#include <strings.h>

bool flag_parse_servers(const char *text, void *field, char *error)
{
    *(const char **)field = text;
    return *text != '\0' || FAIL(error, "it is empty");
}

bool flag_parse_ms(const char *text, void *field, char *error)
{
    return text_to_whole(text, MAX_DURATION_MS, field) ||
           FAIL(error, "use a whole number of milliseconds without a unit, %s at most",
                DECIMAL(MAX_DURATION_MS));
}

bool flag_parse_positive_ms(const char *text, void *field, char *error)
{
    return flag_parse_ms(text, field, error) &&
           (*(int64_t *)field > 0 || FAIL(error, "use 1 or more"));
}

bool flag_parse_ms_or_forever(const char *text, void *field, char *error)
{
    *(int64_t *)field = INT64_MAX;
    return strcasecmp(text, "forever") == 0 || flag_parse_ms(text, field, error);
}
