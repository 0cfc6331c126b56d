#include "api/json.h"

#include "common/text.h"

#include <time.h>

void json_add_whole(cJSON *object, const char *name, int64_t number)
{
    cJSON_AddRawToObject(object, name, DECIMAL(number));
}

void json_add_text_or_null(cJSON *object, const char *name, const char *text)
{
    cJSON_AddItemToObject(object, name,
                          text != NULL ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void json_add_time(cJSON *object, const char *name, int64_t unix_ms)
{
    char text[64] = "";
    struct tm parts = {0};
    gmtime_r(&(time_t){unix_ms / 1000}, &parts);
    strftime(text, sizeof text, "%FT%T", &parts);
    text_append(text, sizeof text, ".%03dZ", (int)(unix_ms % 1000));
    cJSON_AddStringToObject(object, name, text);
}

void json_add_text_reference(cJSON *object, const char *name, const char *text)
{
    cJSON_AddItemToObjectCS(object, name, cJSON_CreateStringReference(text));
}
